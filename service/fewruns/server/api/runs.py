"""Routes for one run at a time: ask, report, renew, release, correct."""

import json
from typing import Any, Literal

from fastapi import Request, Response

from fewruns.schemas.runs import Ask, Correction, Heartbeat, Offer, Release, Result, RunDetail, RunView
from fewruns.server.api.calls import CAMPAIGN, Owner, Reader, Worker, new_router
from fewruns.server.campaigns import asking, leases, listing, results

router = new_router("Runs")
_RUN = CAMPAIGN + "/runs/{id}"
_TSV = "text/tab-separated-values"
_ASK, _HEARTBEAT, _RELEASE = Ask(), Heartbeat(), Release()


@router.post(CAMPAIGN + "/ask", response_model=Offer, responses={200: {"content": {_TSV: {}}}})
async def ask(call: Worker, request: Request, body: Ask = _ASK, format: Literal["json", "tsv"] = "json") -> Any:
    """Lease up to `count` runs. With `format=tsv`, the state is in the header `Fewruns-State`."""
    offer = await asking.ask(call, body, request.is_disconnected)
    if format == "json":
        return offer
    columns = list(offer.runs[0].inputs) if offer.runs else await call.read(lambda ledger: ledger.spec.columns)
    rows: list[list[Any]] = [["id", *columns], *([run.id, *run.inputs.values()] for run in offer.runs)]
    text = "".join("\t".join(it if isinstance(it, str) else json.dumps(it) for it in row) + "\n" for row in rows)
    retry = {"Retry-After": str(offer.retry_after)} if offer.retry_after else {}
    return Response(text, headers={"Fewruns-State": offer.state, **retry}, media_type=_TSV)


@router.post(_RUN + "/result")
async def report_result(call: Worker, id: int, result: Result) -> RunView:
    """Answers once the result is on disk, whatever became of the lease. The same result again changes nothing."""
    return await results.tell(call, id, result)


@router.post(_RUN + "/heartbeat")
async def renew_lease(call: Worker, id: int, body: Heartbeat = _HEARTBEAT) -> RunView:
    """Answers 409 `lease-lost` once the run has a result from someone else."""
    return await leases.heartbeat(call, id, body)


@router.post(_RUN + "/release")
async def release_run(call: Worker, id: int, body: Release = _RELEASE) -> RunView:
    """Give the point back, for the next ask."""
    return await leases.release(call, id, body)


@router.get(_RUN)
async def read_run(call: Reader, id: int) -> RunDetail:
    """The run, with its history of corrections and conflicts."""
    return await call.read(lambda ledger: listing.detail(ledger, id))


@router.patch(_RUN)
async def correct_run(call: Owner, id: int, correction: Correction) -> RunDetail:
    """Correct or exclude a result. The old one stays in the history."""
    return await results.correct(call, id, correction)
