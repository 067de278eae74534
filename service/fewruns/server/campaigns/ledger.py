"""One campaign inside one transaction: its counters, its definition, and the state that follows from them."""

import json
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from fewruns.errors import NotFound
from fewruns.schemas import limits
from fewruns.schemas.analysis import SpecSummary
from fewruns.schemas.campaigns import CampaignStatus, Counts, State
from fewruns.schemas.runs import Reason
from fewruns.schemas.spec import CampaignSpec
from fewruns_storage import Connection, campaigns, planned, runs

encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class _Definition(NamedTuple):
    spec: CampaignSpec
    summary: SpecSummary


_parsed: dict[str, _Definition] = {}  # By edition, which is never reused.


@dataclass
class Ledger:
    """Changes to `campaign` are saved with a write transaction."""

    connection: Connection
    campaign: campaigns.Campaign

    @classmethod
    def open(cls, connection: Connection, name: str, *, lock: bool = False) -> "Ledger":
        if not (campaign := campaigns.find(connection, name, lock=lock)):
            raise NotFound(f"there is no campaign named {name!r}")
        return cls(connection, campaign)

    @cached_property
    def now(self) -> float:
        return time.time()

    @property
    def spec(self) -> CampaignSpec:
        return self._definition().spec

    @property
    def summary(self) -> SpecSummary:
        return self._definition().summary

    @property
    def allowance(self) -> int:
        """How many more runs may be proposed."""
        return max(0, min(limits.RUNS - self.campaign.runs, self.summary.budget - self.campaign.issued))

    @property
    def can_plan(self) -> bool:
        """Whether planning could add to the queue."""
        campaign = self.campaign
        if campaign.converged or self.allowance <= campaign.queued:
            return False
        return not campaign.designed or not (campaign.exhausted or self.spec.strategy.method == "none")

    @property
    def verdict_is_old(self) -> bool:
        """Whether results have come in since the campaign was found converged."""
        return self.campaign.converged and self.campaign.judged != self.campaign.revision

    @property
    def reason(self) -> Reason | None:
        """Why the campaign is finished, if it is."""
        campaign = self.campaign
        if campaign.converged:
            return "converged"
        if campaign.pending:
            return None
        if not self.allowance:
            return "budget"
        return None if campaign.queued or self.can_plan else "exhausted"

    @property
    def state(self) -> State:
        if self.campaign.archived:
            return "archived"
        return "finished" if self.reason else "paused" if self.campaign.paused else "running"

    def status(self) -> CampaignStatus:
        campaign = self.campaign
        fields: dict[str, Any] = {
            **vars(campaign),
            **dict(self.summary),
            "counts": Counts.model_validate(vars(campaign)),
        }
        return CampaignStatus(**fields, state=self.state, reason=self.reason, proposed=campaign.issued, spec=self.spec)

    def run(self, run_id: int) -> runs.Run:
        if 0 < run_id <= self.campaign.runs and (run := runs.find(self.connection, self.campaign.id, run_id)):
            return run
        raise NotFound(f"the campaign {self.campaign.name!r} has no run {run_id}")

    def count(self, state: str, change: int) -> None:
        setattr(self.campaign, state, getattr(self.campaign, state) + change)

    def drop_proposals(self, seen_below: int = limits.RUNS + 1) -> None:
        if dropped := planned.drop_proposals(self.connection, self.campaign.id, seen_below):
            self.campaign.queued -= dropped
            self.campaign.exhausted = False

    def replan(self) -> None:
        """Forget what earlier data decided: the queued proposals, a plan being made, and the verdict."""
        self.drop_proposals()
        self.campaign.converged = self.campaign.exhausted = False
        self.campaign.batches += 1
        self.campaign.revision += 1

    def _definition(self) -> _Definition:
        if not (found := _parsed.get(self.campaign.edition)):
            stored = campaigns.definition(self.connection, self.campaign.id)
            spec, summary = (
                CampaignSpec.model_validate_json(stored.spec),
                SpecSummary.model_validate_json(stored.summary),
            )
            if len(_parsed) >= 1000:
                _parsed.clear()
            found = _parsed[self.campaign.edition] = _Definition(spec, summary)
        return found
