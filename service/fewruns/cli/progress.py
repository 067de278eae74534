"""What `fewruns work` shows: a live view on a terminal, and a line for each run in a log."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import copy
from datetime import timedelta

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from fewruns.cli.printing import cell, console
from fewruns.client import Campaign
from fewruns.errors import FewrunsError
from fewruns.schemas.analysis import Index, Indices, OutputIndices
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.workers.station import Report

_POLL_SECONDS = 1.0
_BAR = 20


def summary(status: CampaignStatus) -> str:
    counts, state = status.counts, f"{status.state} ({status.reason})" if status.reason else status.state
    pending = f", {counts.pending} under way" if counts.pending else ""
    return f"{status.name} is {state}: {counts.completed} completed, {counts.failed} failed{pending}"


@contextmanager
def showing_progress(campaign: Campaign, heading: str) -> Iterator[Callable[[Report], None]]:
    """Gives the function to call with each result. All of it goes to standard error."""
    screen, log = console(stderr=True), logging.getLogger("fewruns.workers")
    view = _View(campaign, screen)

    def show(report: Report) -> None:
        if (record := report.record) and "outputs" in record:
            view.latest = f"run {record['id']} took {report.seconds:.1f} s: {cell(record['outputs'])}"
            if not screen.is_interactive:
                log.info("%s", view.latest)

    with ExitStack() as stack:
        log.setLevel(logging.INFO)
        log.addHandler(handler := _Lines(screen))
        stack.callback(log.removeHandler, handler)
        log.info("%s", heading)
        if screen.is_interactive:
            stack.enter_context(Live(view, console=screen, transient=True, refresh_per_second=2, redirect_stdout=False))
            stack.callback((over := threading.Event()).set)
            threading.Thread(target=view.follow, args=[over], daemon=True).start()
        yield show


class _Lines(logging.Handler):
    def __init__(self, screen: Console) -> None:
        super().__init__()
        self._screen = screen

    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno > logging.INFO else None
        with suppress(OSError):  # A terminal that has gone must not stop the work.
            self._screen.print(cell(record.getMessage()), style=style, soft_wrap=True)


class _View:
    def __init__(self, campaign: Campaign, screen: Console) -> None:
        self._status, self._screen, self._started = campaign.status(), screen, time.monotonic()
        self._campaign = Campaign(copy(campaign.connection), campaign.name)
        self._campaign.connection.patience = 0
        self._indices: Indices | None = None
        self.latest = "no result yet"

    def follow(self, over: threading.Event) -> None:
        while not over.is_set():
            with suppress(FewrunsError):  # The loop reports an outage.
                self._status = self._campaign.status()
                self._indices = self._campaign.indices(wait=0)
            over.wait(_POLL_SECONDS)

    def __rich__(self) -> RenderableType:
        status, elapsed = self._status, timedelta(seconds=int(time.monotonic() - self._started))
        outputs = self._indices.outputs if self._indices else {}
        goal = f"{status.proposed} of at most {status.budget} runs"
        if status.tolerance:
            widths = [output.half_width for output in outputs.values() if output.half_width is not None]
            goal += f"; intervals {f'±{max(widths):.3f}, ' if widths else ''}to reach ±{status.tolerance:g}"
        parts: list[RenderableType] = [Text(f"\n{summary(status)}", "bold"), Text(f"{elapsed}  {goal}")]
        parts.append(Text(self.latest, "dim", no_wrap=True, overflow="ellipsis"))
        room = max(3, (self._screen.height - 6) // max(1, len(outputs)) - 5)
        for name, output in outputs.items():
            parts += _describe(name, output, room)
        return Group(*parts)


def _describe(name: str, output: OutputIndices, room: int) -> Iterator[RenderableType]:
    """The output's state, and the `room` inputs that matter most."""
    quality = "" if output.q2 is None else f", Q² {output.q2:.3f}"
    yield Text.assemble((f"\n{name}", "bold"), f": {output.status}, {output.runs} runs{quality}")
    if (first := output.first) and (total := output.total):
        shown = sorted(total, key=lambda factor: -total[factor].estimate)[:room]
        rest = f"and {len(total) - room} more" if len(total) > room else None
        table = Table(
            "", "first order", "total", "", box=None, header_style="dim", caption=rest, caption_justify="left"
        )
        for factor in (factor for factor in total if factor in shown):
            bar = ProgressBar(1, total[factor].estimate, _BAR, complete_style="cyan", finished_style="cyan")
            table.add_row(Text(factor), _interval(first[factor]), _interval(total[factor]), bar)
        yield table
    yield from (Text(notice.message, "yellow") for notice in output.warnings if notice.code != output.status)


def _interval(index: Index) -> Text:
    return Text.assemble(f"{index.estimate:.3f} ", (f"({index.lower:.3f} to {index.upper:.3f})", "dim"), no_wrap=True)
