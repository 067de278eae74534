"""What is going on in a campaign now. It is read afresh for every look, so it costs the same at any size."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import accumulate
from typing import NamedTuple

from fewruns.schemas.runs import RunView
from fewruns.server.campaigns import listing
from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import runs

ROWS = 8
_PENDING_READ = 200
_LATEST_READ = 64
_COLUMN_ROOM = 40


class Holder(NamedTuple):
    worker: str | None
    runs: list[RunView]
    """The first to expire first."""

    @property
    def lapsed(self) -> int:
        now = datetime.now(UTC)
        return sum(not run.lease_expires or run.lease_expires < now for run in self.runs)


class Activity(NamedTuple):
    latest: list[RunView]
    holders: list[Holder]
    unlisted: int
    """Pending runs beyond those of `holders`."""
    columns: list[str]
    """The first inputs, as many as a table has room for."""


def look(ledger: Ledger) -> Activity:
    pending, held = listing.pending(ledger, _PENDING_READ), defaultdict(list)
    for run in pending:
        held[run.worker].append(run)
    columns = ledger.spec.columns
    widths = accumulate(max(len(name), 8) for name in columns)
    return Activity(
        latest=_latest(ledger),
        holders=[Holder(*it) for it in held.items()],
        unlisted=ledger.campaign.pending - len(pending),
        columns=[name for name, width in zip(columns, widths, strict=True) if width <= _COLUMN_ROOM],
    )


def _latest(ledger: Ledger) -> list[RunView]:
    """The newest first. A crowd of pending runs leaves at least half the rows to results."""
    campaign = ledger.campaign
    recent = runs.page(ledger.connection, campaign.id, max(campaign.runs - _LATEST_READ, 0), _LATEST_READ)
    recent.sort(key=lambda run: (run.finished_at or run.created_at, run.id), reverse=True)
    pending = [run for run in recent if run.state == "pending"]
    finished = [run for run in recent if run.state != "pending"][: ROWS - min(len(pending), ROWS // 2)]
    return [listing.view(run) for run in pending[: ROWS - len(finished)] + finished]
