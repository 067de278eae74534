"""A campaign's status, and the changes that its owner may make."""

from datetime import datetime
from typing import Literal

from pydantic import Field, field_validator

from fewruns.schemas.analysis import SpecSummary
from fewruns.schemas.base import Change, LeaseSeconds, Reply
from fewruns.schemas.methods import SmolyakDesign, Strategy, Surrogate
from fewruns.schemas.runs import Reason
from fewruns.schemas.spec import Attempts, Budget, CampaignSpec, Tolerance, spelled_out

State = Literal["running", "paused", "finished", "archived"]


class Counts(Reply):
    pending: int
    completed: int
    failed: int


class CampaignStatus(SpecSummary):
    """`spec` is what was declared; `budget`, `tolerance` and `inputs` are what it means, after defaults."""

    name: str
    uid: str = Field(description="Random, so it tells apart campaigns that have had the same name.")
    state: State
    reason: Reason | None
    counts: Counts
    excluded: int
    proposed: int = Field(description="The runs that count against the budget.")
    revision: int = Field(description="Grows with every result, correction and change.")
    created_at: datetime
    spec: CampaignSpec


class CampaignList(Reply):
    campaigns: list[CampaignStatus]


class CampaignChange(Change):
    """Only the fields that are given change. Null takes a setting back to its default."""

    budget: Budget | None = None
    tolerance: Tolerance | None = None
    strategy: Strategy | None = None
    surrogate: Surrogate | None = None
    initial_design: SmolyakDesign | None = Field(None, description="A higher level for a Smolyak design.")
    lease_seconds: LeaseSeconds | None = None
    max_attempts: Attempts | None = None
    paused: bool | None = None
    archived: bool | None = None

    _methods = field_validator("strategy", "surrogate", mode="before")(spelled_out)
