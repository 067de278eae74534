"""What a lab does from the page: get a worksheet, upload it, or type a result."""

import re
from collections.abc import AsyncIterator
from typing import Annotated, NamedTuple

from fastapi import Depends, Request, Response
from starlette.datastructures import FormData, UploadFile

from fewruns.errors import Conflict, InvalidInput
from fewruns.schemas import limits
from fewruns.schemas.runs import Ask, Result
from fewruns.schemas.spec import Output
from fewruns.schemas.tables import MEDIA_TYPES, DecimalMark, Format
from fewruns.server.campaigns import exporting, importing, results
from fewruns.server.campaigns.backend import Call
from fewruns.server.dashboard import rendering
from fewruns.server.dashboard.downloads import attachment
from fewruns.server.dashboard.rendering import message
from fewruns.server.dashboard.sessions import Visiting
from fewruns.server.dashboard.wording import counted, listed
from fewruns.server.tables.numbers import readers

router = rendering.new_page_router()
_MARKS: dict[str, DecimalMark] = {"point": "point", "comma": "comma"}
_NO_RUNS = {
    "waiting": "there is nothing to hand out yet: the next runs are being planned, or wait for pending results",
    "paused": "the campaign is paused, so it hands out no runs",
    "finished": "the campaign is finished, so it hands out no runs",
}


class _Entry(NamedTuple):
    call: Call
    form: FormData

    def text(self, field: str) -> str:
        return str(self.form.get(field, "")).strip()


async def _enter(request: Request, visitor: Visiting, name: str) -> AsyncIterator[_Entry]:
    """The role is checked before any of the body is read."""
    call = visitor.call(name, "worker")
    async with request.form(max_files=1, max_fields=limits.OUTPUTS + 10) as form:
        visitor.check_seal(form.get("seal"))
        yield _Entry(call, form)


Entry = Annotated[_Entry, Depends(_enter)]


@router.post("/campaigns/{name}/worksheet")
async def get_worksheet(entry: Entry) -> Response:
    format: Format = "csv" if entry.text("format") == "csv" else "xlsx"
    ask = Ask.parse({"count": entry.text("count"), "worker": f"{entry.call.author[:100]}’s worksheet"})
    offer, body = await exporting.worksheet(entry.call, ask, format)
    if not offer.runs:
        raise Conflict(_NO_RUNS[offer.state])
    return attachment(
        body, f"{entry.call.name}-runs-{offer.runs[0].id}-{offer.runs[-1].id}.{format}", MEDIA_TYPES[format]
    )


@router.get("/campaigns/{name}/pending.xlsx")
async def download_pending(visitor: Visiting, name: str) -> Response:
    """For whoever has mislaid a worksheet. It reserves nothing."""
    body = await exporting.worksheet_of(visitor.call(name), None, "xlsx")
    return attachment(body, f"{name}-pending.xlsx", MEDIA_TYPES["xlsx"])


@router.get("/campaigns/{name}/runs.xlsx")
async def download_runs(visitor: Visiting, name: str) -> Response:
    return attachment(await exporting.export(visitor.call(name), "xlsx"), f"{name}-runs.xlsx", MEDIA_TYPES["xlsx"])


@router.post("/campaigns/{name}/runs")
async def upload_runs(request: Request, entry: Entry) -> Response:
    if not isinstance(file := entry.form.get("file"), UploadFile):
        raise InvalidInput("choose a CSV or xlsx file")
    decimal, sheet = _MARKS.get(entry.text("decimal")), entry.text("sheet") or None
    added = await importing.add_file(entry.call, await file.read(), decimal=decimal, sheet=sheet)
    counts = {"completed": added.completed, "added from outside": added.added}
    stored = listed([f"{counted(count, 'run')} {what}" for what, count in counts.items() if count]) or "Nothing new"
    failed = f", of which {added.failed:,} failed" if added.failed else ""
    skipped = f" {counted(added.skipped, 'row')} skipped, as blank or stored already." if added.skipped else ""
    return message(request, f"{stored}{failed}.{skipped}", added.notes)


@router.post("/campaigns/{name}/result")
async def type_result(request: Request, entry: Entry) -> Response:
    if not re.fullmatch(r"[0-9]{1,9}", entry.text("run")):
        raise InvalidInput("give the run's number")
    outputs = await entry.call.read(lambda ledger: ledger.spec.outputs)
    typed = {it.name: _read(it, text) for at, it in enumerate(outputs) if (text := entry.text(f"output-{at}"))}
    if bool(typed) == bool(entry.text("error")):
        raise InvalidInput("give either the result, or what went wrong")
    result = Result.parse({"outputs": typed} if typed else {"error": entry.text("error")})
    run = await results.tell(entry.call, int(entry.text("run")), result)
    stored = [f"{name} = {value}" for name, value in (run.outputs or {}).items() if value is not None]
    return message(request, f"Run {run.id} is stored{'' if stored else ' as failed'}.", stored)


def _read(output: Output, text: str) -> float | list[float | None] | None:
    """A typed point is a decimal point. A comma is one too, unless it could separate thousands."""
    cells = re.split(r"\s*;\s*|,?\s+", text) if output.axis else [text]
    (read,) = readers([cells], None if "," in "".join(cells) else "point", None)
    try:
        values = [read(cell) for cell in cells]
    except ValueError as error:
        cause, ambiguous, _ = str(error).partition("; say which")
        advice = "; type it with a decimal point, or with no mark" if ambiguous else ""
        raise InvalidInput(f"for {output.name}, {cause}{advice}") from None
    return values if output.axis else values[0]
