"""Asking for runs, and reporting on them."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from fewruns.schemas import limits
from fewruns.schemas.base import Change, Label, LeaseSeconds, Reply, Request, Value

Reason = Literal["converged", "budget", "exhausted"]
RunState = Literal["pending", "completed", "failed", "excluded"]
Outputs = dict[str, float | list[float | None] | None]


def _keep_the_end(text: str) -> str:
    return text[-limits.TEXT_LENGTH :].replace("\0", "\ufffd")


# A log is cut rather than refused, because refusing it would lose the result.
_Text = Annotated[str, AfterValidator(_keep_the_end)]
_Measured = Annotated[float, Field(allow_inf_nan=True)] | None
_Measurements = dict[str, _Measured | list[_Measured]]
_Attempt = Annotated[int | None, Field(description="The `attempt` that came with the run.")]


class Ask(Request):
    count: int = Field(1, ge=1, le=limits.BATCH)
    worker: Label | None = Field(None, description="Only a label.")
    wait: float = Field(30, ge=0, le=limits.WAIT_SECONDS, description="Seconds to wait for points being planned.")
    resume: Label | None = Field(None, description="A key of your own. Its unfinished runs come back first.")
    lease_seconds: LeaseSeconds | None = None


class Lease(Reply):
    id: int
    inputs: dict[str, Value]
    lease_expires: datetime
    attempt: int = Field(description="How many times this run has been handed out.")


class Offer(Reply):
    state: Literal["running", "waiting", "paused", "finished"]
    runs: list[Lease] = Field(default_factory=list)
    reason: Reason | None = None
    retry_after: int | None = Field(None, description="Seconds to wait before asking again.")


class Heartbeat(Request):
    attempt: _Attempt = None
    lease_seconds: LeaseSeconds | None = None


class Release(Request):
    attempt: _Attempt = None


class Result(Request):
    """Either `outputs` or `error`. A null or non-finite value is a missing output."""

    outputs: _Measurements | None = None
    error: _Text | None = None
    inputs: dict[str, Value] | None = Field(None, description="Settings really used, where they differ.")

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if (self.outputs is None) == (self.error is None):
            raise ValueError("give either outputs or error")
        return self


class NewRun(Result):
    """With `id`, the result of a proposed run. Without, a run from outside, which needs all its `inputs`."""

    id: int | None = None


class NewRuns(Request):
    runs: list[NewRun] = Field(max_length=limits.RUNS)


class Added(Reply):
    added: int = Field(description="Runs from outside.")
    completed: int = Field(description="Proposed runs that got their result.")
    failed: int = Field(description="Those of either kind that have no output.")
    skipped: int = Field(description="Rows that were stored already, or are still blank.")
    dry_run: bool


class Correction(Change):
    """Values that are not named stay as they are."""

    reason: Annotated[_Text, Field(min_length=1)]
    outputs: _Measurements | None = None
    inputs: dict[str, Value] | None = None
    excluded: bool | None = Field(None, description="Leave the run out of every fit, or take it back in.")

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.outputs is None and self.inputs is None and self.excluded is None:
            raise ValueError("give outputs, inputs or excluded")
        return self


class RunView(Reply):
    id: int
    state: RunState
    inputs: dict[str, Value]
    outputs: Outputs | None
    error: str | None
    origin: Literal["design", "strategy", "outside"]
    worker: str | None
    author: str | None = Field(description="The name of the token that reported the result.")
    attempt: int
    created_at: datetime
    finished_at: datetime | None
    lease_expires: datetime | None = Field(description="Null unless the run is pending and has not been released.")


class RunEvent(Reply):
    at: datetime
    kind: Literal["corrected", "excluded", "included", "replaced", "conflict", "adjusted"]
    author: str
    reason: str
    before: dict[str, Any]
    after: dict[str, Any] = Field(description="For a conflict, the result that was not taken.")


class RunDetail(RunView):
    history: list[RunEvent]


class RunPage(Reply):
    runs: list[RunView]
    next: int | None


class Points(Request):
    points: list[dict[str, Value]] = Field(min_length=1, max_length=limits.PREDICTIONS)
