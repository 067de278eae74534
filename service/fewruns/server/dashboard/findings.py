"""What has been drawn of an output, and when to draw it again. The drawing itself is done in a fit process."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from pydantic import Field

from fewruns.errors import NotFound
from fewruns.schemas.analysis import OutputIndices
from fewruns.schemas.base import Reply
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.schemas.spec import CampaignSpec, Output
from fewruns.server.campaigns.analysing import cache_key
from fewruns.server.campaigns.backend import Call
from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import StorageError, fits

_JOBS = "fewruns.server.dashboard.figures.catalogue"
REST = 14
"""While a campaign runs, watching it keeps a fit process idle this many times longer than it works."""
Stages = dict[str, OutputIndices]
"""The indices at earlier numbers of results, each under a digest of what it was fitted to."""


class Image(Reply):
    source: str
    description: str
    width: int
    height: int


class Drawing(Reply):
    name: str
    title: str
    caption: str
    images: list[Image]


class Findings(Reply):
    """One output's indices and figures, all from the same runs: those that `status` counts."""

    status: CampaignStatus
    output: str
    indices: OutputIndices
    figures: dict[str, Drawing] = Field(default_factory=dict)
    failures: list[str] = Field(default_factory=list)
    stages: Stages = Field(default_factory=dict)

    @classmethod
    def read(cls, fit: fits.Fit, now: CampaignStatus) -> "Findings":
        """A campaign can pause or converge with no change to its runs, so its state is the present one."""
        found = cls.model_validate_json(fit.body)
        found.status.state, found.status.reason = now.state, now.reason
        return found


class Job(NamedTuple):
    """A function of `figures.catalogue`, with its arguments after the campaign's name."""

    function: str
    arguments: tuple[str, ...]

    @property
    def key(self) -> str:
        return cache_key(f"{_JOBS}:{self.function}", *self.arguments)

    def last(self, ledger: Ledger) -> fits.Fit | None:
        return fits.find(ledger.connection, ledger.campaign.id, self.key)

    async def current(self, call: Call) -> fits.Fit:
        """Wait for a drawing that covers every run so far."""
        needed, fit = await call.read(lambda ledger: (clock(ledger), self.last(ledger)))
        while not fit or fit.revision < needed:
            fit = await asyncio.shield(self.start(call))
        return fit

    def start(self, call: Call) -> asyncio.Task[fits.Fit]:
        return call.backend.share(f"{call.name} {self.key}", lambda: self._draw(call))

    async def _draw(self, call: Call) -> fits.Fit:
        async with call.backend.transactions.exclusive(f"{call.name} {self.key}"):
            uid, needed, kept = await call.read(lambda it: (it.campaign.uid, clock(it), self.last(it)))
            if kept and kept.revision >= needed:
                return kept
            fit: fits.Fit = await call.backend.pool.run(f"{_JOBS}:{self.function}", call.name, *self.arguments)
            with suppress(StorageError):  # A full disk must not hide the report.
                await call.write(
                    lambda it: (
                        fits.put(it.connection, it.campaign.id, self.key, fit) if it.campaign.uid == uid else None
                    )
                )
            return fit


def clock(ledger: Ledger) -> int:
    """The data's revision as figures see it: they show pending runs, so handing one out counts too."""
    return ledger.campaign.revision + ledger.campaign.issued


def is_rested(fit: fits.Fit) -> bool:
    return time.time() - fit.finished_at >= REST * fit.seconds


def output_named(spec: CampaignSpec, name: str | None) -> Output:
    """Without a name, the first output."""
    for output in spec.outputs:
        if name in (None, output.name):
            return output
    raise NotFound(f"there is no output named {name!r}; the campaign has: {', '.join(it.name for it in spec.outputs)}")
