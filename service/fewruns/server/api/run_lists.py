"""Routes for many runs at once, in and out."""

from typing import Annotated

from fastapi import Query, Request

from fewruns.errors import UnsupportedType
from fewruns.schemas import limits
from fewruns.schemas.runs import Added, RunPage
from fewruns.server.api.calls import CAMPAIGN, Reader, Worker, media_type, new_router
from fewruns.server.api.reference import SCHEMA
from fewruns.server.campaigns import importing, listing
from fewruns.server.campaigns.jobs import reference

router = new_router("Runs")
_BODIES = {"application/json": {"schema": {"$ref": SCHEMA.format(model="NewRuns")}}}


@router.get(CAMPAIGN + "/runs")
async def list_runs(
    call: Reader,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE)] = limits.PAGE,
    after: Annotated[int, Query(ge=0, le=limits.RUNS)] = 0,
) -> RunPage:
    """In the order handed out or added. Pass `next` as `after` for the following page."""
    return await call.read(lambda ledger: listing.page(ledger, after, limit))


@router.post(CAMPAIGN + "/runs", openapi_extra={"requestBody": {"required": True, "content": _BODIES}})
async def add_runs(call: Worker, request: Request, dry_run: bool = False) -> Added:
    """Many results, all or nothing. `dry_run` only checks them."""
    if media_type(request) not in _BODIES:
        raise UnsupportedType(f"send the header 'Content-Type' with one of: {', '.join(_BODIES)}")
    return await importing.add_rows(call, reference(importing.read_json), await request.body(), dry_run=dry_run)
