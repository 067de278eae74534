"""Read runs."""

from pydantic_core import from_json

from fewruns.schemas.runs import RunDetail, RunEvent, RunPage, RunView
from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import history, runs

_VALUES_IN_A_PAGE = 500_000


def view(run: runs.Run) -> RunView:
    parsed = {
        "inputs": from_json(run.inputs),
        "outputs": from_json(run.outputs or "null"),
        "lease_expires": None if run.lease_expires == runs.RELEASED else run.lease_expires,
    }
    return RunView.model_validate(vars(run) | parsed)


def detail(ledger: Ledger, run_id: int) -> RunDetail:
    run = ledger.run(run_id)
    events = [
        RunEvent.model_validate(event._asdict() | {"before": from_json(event.before), "after": from_json(event.after)})
        for event in history.events(ledger.connection, run.campaign_id, run.id)
    ]
    return RunDetail(**dict(view(run)), history=events)


def page(ledger: Ledger, after: int, limit: int) -> RunPage:
    """Pages of runs with long series hold fewer than `limit`."""
    values = sum(len(output.axis or [0]) for output in ledger.spec.outputs)
    found = runs.page(ledger.connection, ledger.campaign.id, after, min(limit, _VALUES_IN_A_PAGE // values))
    more = found and found[-1].id < ledger.campaign.runs
    return RunPage(runs=[view(run) for run in found], next=found[-1].id if more else None)


def pending(ledger: Ledger, limit: int) -> list[RunView]:
    """Unfinished runs with their workers, the first to expire first."""
    return [view(run) for run in runs.pending(ledger.connection, ledger.campaign.id, limit)]
