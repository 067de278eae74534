"""Record results, and correct them. Whatever is overwritten or turned down goes into the run's history."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic_core import from_json

from fewruns.errors import Conflict
from fewruns.schemas.base import Value
from fewruns.schemas.runs import Correction, Result, RunDetail, RunView
from fewruns.schemas.spec import CampaignSpec
from fewruns.server.campaigns.backend import Call
from fewruns.server.campaigns.checking import check_inputs, check_outputs
from fewruns.server.campaigns.ledger import Ledger, encode
from fewruns.server.campaigns.listing import detail, view
from fewruns.server.campaigns.refilling import refill
from fewruns.server.tables.copies import Version, merge
from fewruns_storage import history, runs

NO_OUTPUT = "every output was missing or not finite"


class Outcome(NamedTuple):
    """A checked result, in its stored form. It has failed if `outputs` is None."""

    inputs: str
    outputs: str | None
    error: str | None

    @property
    def state(self) -> str:
        return "failed" if self.outputs is None else "completed"


def check(
    spec: CampaignSpec,
    inputs: Mapping[str, Value] | None,
    outputs: Mapping[str, Any] | None,
    error: str | None,
    run: runs.Run | None = None,
) -> Outcome:
    """The outcome of `run`, or without it of a run from outside."""
    if run and not inputs:
        used = run.inputs
    else:
        used = encode(check_inputs(spec, inputs or {}, from_json(run.inputs) if run else {}))
    measured = check_outputs(spec, outputs or {})
    return Outcome(used, None, error or NO_OUTPUT) if measured is None else Outcome(used, encode(measured), None)


async def tell(call: Call, run_id: int, result: Result) -> RunView:
    def step(ledger: Ledger) -> tuple[RunView, bool, bool]:
        run = ledger.run(run_id)
        outcome = check(ledger.spec, result.inputs, result.outputs, result.error, run)
        agreed = record(ledger, run, outcome, call.author)
        return view(run), agreed, ledger.verdict_is_old

    stored, agreed, verdict_is_old = await call.write(step)
    if verdict_is_old:
        refill(call)
    if not agreed:
        raise Conflict(
            f"run {run_id} has a different result already, which stands; this one is kept in the run's history. "
            "An owner can correct the run."
        )
    return stored


def record(ledger: Ledger, run: runs.Run, outcome: Outcome, author: str) -> bool:
    """Take a result, however late. False if it conflicts with the one that stands."""
    if run.state == "pending":
        if outcome.inputs != run.inputs:
            note(ledger, run, "adjusted", author, "the inputs really used differ from those proposed", outcome)
        settle(ledger, run, outcome, author)
        return True
    if outcome == Outcome(run.inputs, run.outputs, run.error):
        return True
    events = history.events(ledger.connection, run.campaign_id, run.id)
    told = _snapshot(outcome)
    if any(event.before == told for event in events):
        return True  # A retry of a result that has been corrected since.
    if run.outputs is None and outcome.outputs is not None:
        note(ledger, run, "replaced", author, "a result came for a run that had none", outcome)
        settle(ledger, run, outcome, author, excluded=run.state == "excluded")
        return True
    if whole := _joined(run, outcome):
        if whole.outputs != run.outputs:
            note(ledger, run, "replaced", author, "outputs that were missing came later", whole)
            settle(ledger, run, whole, author, excluded=run.state == "excluded")
        return True
    if not any(event.after == told for event in events):
        note(ledger, run, "conflict", author, "a different result came for a finished run", outcome)
    return run.outputs is None  # Two failures agree, whatever their messages.


def _joined(run: runs.Run, outcome: Outcome) -> Outcome | None:
    """Both results as one, if no value differs where both have one."""
    if run.outputs is None or outcome.outputs is None or outcome.inputs != run.inputs:
        return None
    old, new = (Version({}, from_json(outputs)) for outputs in (run.outputs, outcome.outputs))
    return Outcome(run.inputs, encode(both), None) if (both := merge(new, old)) == merge(old, new) else None


async def correct(call: Call, run_id: int, request: Correction) -> RunDetail:
    def step(ledger: Ledger) -> RunDetail:
        run = ledger.run(run_id)
        was_excluded = run.state == "excluded"
        excluded = was_excluded if request.excluded is None else request.excluded
        if run.state == "pending" and not (excluded or request.outputs):
            raise Conflict(f"run {run_id} has no result to correct yet")
        outputs = from_json(run.outputs or "{}") | (request.outputs or {})
        outcome = check(ledger.spec, request.inputs, outputs, run.error, run)
        if excluded != was_excluded or outcome != Outcome(run.inputs, run.outputs, run.error):
            kind = "corrected" if excluded == was_excluded else "excluded" if excluded else "included"
            note(ledger, run, kind, call.author, request.reason, outcome)
            settle(ledger, run, outcome, run.author or call.author, excluded=excluded)
            ledger.replan()
        return detail(ledger, run_id)

    return await call.write_once((run_id, request), RunDetail, step)


def settle(ledger: Ledger, run: runs.Run, outcome: Outcome, author: str | None, *, excluded: bool = False) -> None:
    ledger.count(run.state, -1)
    run.state = "excluded" if excluded else outcome.state
    ledger.count(run.state, +1)
    run.inputs, run.outputs, run.error = outcome
    run.author, run.finished_at, run.lease_expires = author, run.finished_at or ledger.now, None
    runs.save(ledger.connection, run)
    ledger.campaign.revision += 1


def note(ledger: Ledger, run: runs.Run, kind: str, author: str, reason: str, outcome: Outcome) -> None:
    before = _snapshot(Outcome(run.inputs, run.outputs, run.error))
    event = history.Event(run.id, ledger.now, kind, author, reason, before, _snapshot(outcome))
    history.append(ledger.connection, run.campaign_id, event)


def _snapshot(outcome: Outcome) -> str:
    return f'{{"inputs":{outcome.inputs},"outputs":{outcome.outputs or "null"},"error":{encode(outcome.error)}}}'
