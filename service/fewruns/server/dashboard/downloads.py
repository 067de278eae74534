"""The report and single figures, for a bearer token under /v1 and for a signed-in browser beside its page."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Path, Query, Response
from fastapi.responses import HTMLResponse

from fewruns.server.api.calls import CAMPAIGN, Reader, new_router
from fewruns.server.dashboard import rendering
from fewruns.server.dashboard.findings import Findings, Job, output_named
from fewruns.server.dashboard.sessions import Visiting

api, router = new_router("Figures and report"), rendering.new_page_router()

Format = Literal["svg", "png"]
_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_INERT = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_Figure = Annotated[
    str,
    Path(
        pattern=r"^[a-z0-9-]{1,40}$",
        description="indices, convergence, effects, pairs, validation, distribution, design, series, "
        "disk, disk-polar or disk-cartesian. A second disk's are disk2, disk2-polar and so on.",
    ),
]


@api.get(CAMPAIGN + "/report", response_class=HTMLResponse)
async def report(
    call: Reader, output: Annotated[str | None, Query(description="Only this output, rather than all.")] = None
) -> Response:
    """One self-contained HTML file with the figures, the tables and the method. It covers every result so far."""
    status = await call.read(lambda ledger: ledger.status())
    outputs = status.spec.outputs if output is None else [output_named(status.spec, output)]
    drawn = [await Job("findings", (it.name,)).current(call) for it in outputs]

    def write() -> str:
        every = [Findings.read(fit, status) for fit in drawn]
        template = rendering.templates.get_template("report.html")
        return template.render(every=every, status=every[0].status, policy=_INERT, made=datetime.now(UTC))

    return attachment(await asyncio.to_thread(write), f"{call.name}-report.html", "text/html")


@api.get(
    CAMPAIGN + "/figures/{figure}.{format}",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}},
)
async def figure(
    call: Reader,
    figure: _Figure,
    format: Format,
    output: Annotated[str | None, Query(description="The first output by default.")] = None,
) -> Response:
    """One figure of the dashboard, covering every result so far. 409 while there are too few runs to draw it."""
    chosen = await call.read(lambda ledger: output_named(ledger.spec, output))
    drawn = await Job("figure", (chosen.name, figure, format)).current(call)
    return attachment(drawn.body, f"{call.name}-{figure}.{format}", _MEDIA_TYPES[format])


@router.get("/campaigns/{name}/report")
async def download_report(visitor: Visiting, name: str) -> Response:
    return await report(visitor.call(name))


@router.get("/campaigns/{name}/figures/{which}.{format}")
async def download_figure(visitor: Visiting, name: str, which: str, format: Format, output: str) -> Response:
    return await figure(visitor.call(name), which[:40], format, output)


def attachment(content: str | bytes, name: str, media_type: str) -> Response:
    """`name` must need no quoting, as a campaign's name does not."""
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Content-Security-Policy": _INERT,
        "Cache-Control": "no-store",
    }
    return Response(content, headers=headers, media_type=media_type)
