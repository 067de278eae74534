"""What is going on in a campaign now. It is read afresh for every look, so it costs the same at any size."""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import accumulate
from typing import NamedTuple

from fewruns.schemas.runs import RunView
from fewruns.server.campaigns import listing
from fewruns.server.campaigns.ledger import Ledger

ROWS = 8
_PENDING_READ = 200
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
    latest = listing.page(ledger, max(ledger.campaign.runs - ROWS, 0), ROWS).runs
    columns = ledger.spec.columns
    widths = accumulate(max(len(name), 8) for name in columns)
    return Activity(
        latest=latest[::-1],
        holders=[Holder(*it) for it in held.items()],
        unlisted=ledger.campaign.pending - len(pending),
        columns=[name for name, width in zip(columns, widths, strict=True) if width <= _COLUMN_ROOM],
    )
