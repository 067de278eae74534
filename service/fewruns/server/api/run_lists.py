"""Routes for many runs at once, in and out."""

from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response

from fewruns.errors import InvalidInput, UnsupportedType
from fewruns.schemas import limits
from fewruns.schemas.runs import Ask, RunPage
from fewruns.schemas.tables import MEDIA_TYPES, DecimalMark, Format, Imported
from fewruns.server.api.calls import CAMPAIGN, Reader, Worker, media_type, new_router
from fewruns.server.api.reference import SCHEMA
from fewruns.server.campaigns import exporting, importing, listing

router = new_router("Runs")
_ASK, _JSON = Ask(), "application/json"
_FILES: dict[str, Any] = {kind: {"schema": {"type": "string", "format": "binary"}} for kind in MEDIA_TYPES.values()}
_BODIES = {_JSON: {"schema": {"$ref": SCHEMA.format(model="NewRuns")}}, **_FILES}
# What other programs call the same files: Windows gives Excel's type to any CSV.
_ALIASES = {"text/tab-separated-values", "application/csv", "application/vnd.ms-excel", "application/octet-stream"}
_GIVES_FILE: dict[int | str, dict[str, Any]] = {200: {"content": _FILES}}


@router.get(CAMPAIGN + "/runs", response_model=RunPage, responses=_GIVES_FILE)
async def list_runs(
    call: Reader,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE)] = limits.PAGE,
    after: Annotated[int, Query(ge=0, le=limits.RUNS)] = 0,
    format: Literal["json", "csv", "xlsx"] = "json",
) -> Any:
    """In the order handed out or added. Pass `next` as `after` for the following page. A file has all the runs."""
    if format == "json":
        return await call.read(lambda ledger: listing.page(ledger, after, limit))
    return _download(await exporting.export(call, format), f"{call.name}-runs", format)


@router.post(CAMPAIGN + "/runs", openapi_extra={"requestBody": {"required": True, "content": _BODIES}})
async def add_runs(
    call: Worker,
    request: Request,
    dry_run: Annotated[bool, Query(description="Only check the rows.")] = False,
    replicates: Annotated[bool, Query(description="Add a file's rows even if equal runs are stored.")] = False,
    decimal: Annotated[DecimalMark | None, Query(description="How to read `1,234` and `1.234` in a file.")] = None,
    sheet: Annotated[str | None, Query(max_length=limits.NAME_LENGTH, description="A workbook's sheet.")] = None,
) -> Imported:
    """Many results, all or nothing, as JSON or as a CSV or xlsx file. A file's rows are not added a second time."""
    if (kind := media_type(request)) == _JSON:
        return await importing.add_json(call, await request.body(), dry_run=dry_run)
    if kind not in _FILES and kind not in _ALIASES:
        raise UnsupportedType(f"send the header 'Content-Type' with one of: {', '.join(_BODIES)}")
    body = await request.body()
    return await importing.add_file(call, body, dry_run=dry_run, replicates=replicates, decimal=decimal, sheet=sheet)


@router.post(CAMPAIGN + "/worksheet", response_class=Response, responses=_GIVES_FILE)
async def ask_for_worksheet(call: Worker, body: Ask = _ASK, format: Format = "xlsx") -> Response:
    """Like `ask`, as a sheet to fill in, leased for 14 days or more. The state is in the header `Fewruns-State`."""
    offer, sheet = await exporting.worksheet(call, body, format)
    response = _download(sheet, f"{call.name}-worksheet", format)
    response.headers["Fewruns-State"] = offer.state
    if offer.retry_after:
        response.headers["Retry-After"] = str(offer.retry_after)
    return response


@router.get(CAMPAIGN + "/worksheet", response_class=Response, responses=_GIVES_FILE)
async def read_worksheet(
    call: Reader,
    runs: Annotated[str | None, Query(pattern=r"^([0-9]{1,6}(,[0-9]{1,6})*)?$", description="Such as 1,2,5.")] = None,
    format: Format = "xlsx",
) -> Response:
    """A worksheet of the given runs, or else of all pending ones. It leases nothing."""
    ids = None if runs is None else [int(it) for it in runs.split(",") if it]
    if ids and len(ids) > limits.BATCH:
        raise InvalidInput(f"a worksheet names at most {limits.BATCH:,} runs")
    return _download(await exporting.worksheet_of(call, ids, format), f"{call.name}-worksheet", format)


def _download(body: bytes, name: str, format: Format) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{format}"'}
    return Response(body, headers=headers, media_type=MEDIA_TYPES[format])
