"""Every figure by name, and the two jobs that draw them in a fit process."""

import base64
import time
from collections.abc import Callable
from functools import partial

from fewruns.errors import Conflict, NotFound
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.server.campaigns.jobs import gather
from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.dashboard.figures import canvas, courses, design, disks, response, shares
from fewruns.server.dashboard.figures.canvas import Chart
from fewruns.server.dashboard.figures.subject import Subject
from fewruns.server.dashboard.findings import Drawing, Findings, Image, Job, clock, output_named
from fewruns.server.logs import log
from fewruns_storage import Database
from fewruns_storage.fits import Fit

_Plot = Callable[[Subject], Chart | None]
_SLOW_FIT_SECONDS = 3


def findings(database: Database, name: str, output: str) -> Fit:
    """All that a page or a report shows of one output. A figure that fails does not take the others with it."""
    started = time.time()
    version, status, subject, is_first = _open(database, name, output)
    found = Findings(status=status, output=output, indices=subject.indices.model_copy(update={"steps": None}))
    plots = _plots(subject)
    # Where fits are slow, the first answer does not wait for the dozen more that show convergence.
    if draft := is_first and time.time() - started > _SLOW_FIT_SECONDS:
        del plots["convergence"]
    for figure, plot in plots.items():
        try:
            if chart := plot(subject):
                images = [_image(panel) for panel in chart.panels]
                found.figures[figure] = Drawing(name=figure, title=chart.title, caption=chart.caption, images=images)
        except Exception:
            log.exception("figure failed", {"campaign": name, "figure": figure})
            found.failures.append(figure)
    if draft:  # It is out of date from the start, and has earned no rest.
        return Fit(version - 1, found.model_dump_json().encode(), 0, time.time())
    found.stages = subject.stages if "convergence" in found.figures else {}
    return Fit(version, found.model_dump_json().encode(), time.time() - started, time.time())


def figure(database: Database, name: str, output: str, which: str, format: str) -> Fit:
    started = time.time()
    version, _, subject, _ = _open(database, name, output)
    if which not in (plots := _plots(subject)):
        raise NotFound(f"there is no figure named {which!r}; this output has: {', '.join(plots)}")
    if not (chart := plots[which](subject)):
        why = "every result is the same" if subject.indices.status == "constant_output" else "it needs more runs"
        raise Conflict(f"the figure {which!r} has nothing to show yet: {why}")
    return Fit(version, canvas.render(chart.panels, format), time.time() - started, time.time())


def _open(database: Database, name: str, output: str) -> tuple[int, CampaignStatus, Subject, bool]:
    """The last is whether the output has never been drawn."""
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        status, evidence, last = ledger.status(), gather(ledger), Job("findings", (output,)).last(ledger)
    known = Findings.read(last, status).stages if last else {}
    return (
        clock(ledger),
        status,
        Subject(evidence, output_named(status.spec, output), status.tolerance, known),
        not last,
    )


def _plots(subject: Subject) -> dict[str, _Plot]:
    plots: dict[str, _Plot] = {
        "indices": shares.indices,
        "effects": response.effects,
        "distribution": response.distribution,
        "validation": response.validation,
        "design": design.design,
        "convergence": courses.convergence,
    }
    if len(subject.laws) > 1:
        plots["pairs"] = shares.pairs
    if subject.evidence.spec.outputs[0].axis:
        plots["series"] = courses.series
    for position, disk in enumerate(subject.disks, 1):
        name = "disk" if position == 1 else f"disk{position}"
        plots[name] = partial(disks.overview, disk)
        plots[f"{name}-polar"] = partial(disks.decomposition, disk, "polar")
        plots[f"{name}-cartesian"] = partial(disks.decomposition, disk, "cartesian")
    return plots


def _image(panel: canvas.Panel) -> Image:
    source = "data:image/svg+xml;base64," + base64.b64encode(canvas.render([panel], "svg")).decode()
    return Image(source=source, description=panel.description, width=canvas.WIDTH, height=panel.height)
