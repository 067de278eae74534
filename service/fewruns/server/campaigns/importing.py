"""Add many results, all or nothing. Reading and checking happen in a fit process, so other requests go on."""

import pkgutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from fewruns.errors import Conflict, Fault, InvalidInput, NotFound, TooLarge
from fewruns.schemas import limits
from fewruns.schemas.base import Value, parse_json
from fewruns.schemas.runs import Added, NewRuns
from fewruns.schemas.spec import CampaignSpec
from fewruns.server.campaigns import results
from fewruns.server.campaigns.backend import Call, digest
from fewruns.server.campaigns.jobs import reference
from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import Database, runs

_MOST_FAULTS = 1000


class Row(NamedTuple):
    number: int  # As the user counts rows, for messages.
    id: int | None
    inputs: Mapping[str, Value] | None
    outputs: Mapping[str, Any] | None
    error: str | None


@dataclass
class _Checked:
    uid: str
    outside: list[results.Outcome] = field(default_factory=list)
    proposed: list[tuple[int, int, results.Outcome]] = field(default_factory=list)  # Row number, run id, outcome.
    skipped: int = 0


def read_json(spec: CampaignSpec, uid: str, body: bytes) -> Iterable[Row]:
    listed = NewRuns.parse(parse_json(body)).runs
    return (Row(number, run.id, run.inputs, run.outputs, run.error) for number, run in enumerate(listed, 1))


async def add_rows(call: Call, reader: str, body: bytes, *, dry_run: bool) -> Added:
    """`reader` is "module:function", and is called like `read_json`."""
    request = ("add", digest(body))
    async with call.backend.transactions.exclusive(f"import {call.name}"):
        if not dry_run and (replay := await call.read(lambda ledger: call.recall(ledger, request, Added))):
            return replay
        checked: _Checked = await call.backend.pool.run(reference(check_rows), call.name, reader, body)
        if dry_run:
            return _tally(checked, dry_run=True)
        return await call.write_once(request, Added, lambda ledger: _store(ledger, checked, call.author))


def check_rows(database: Database, name: str, reader: str, body: bytes) -> _Checked:
    """A job for the pool. It reports every row at fault, not only the first."""
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        spec, checked = ledger.spec, _Checked(ledger.campaign.uid)
    rows: list[Row] = list(pkgutil.resolve_name(reader)(spec, checked.uid, body))
    faults: list[Fault] = []
    with database.reading() as connection:
        ledger, seen = Ledger.open(connection, name), set[int]()
        _check_room(ledger, sum(row.id is None for row in rows))
        for row in rows:
            try:
                _check_row(ledger, row, checked, seen)
            except (InvalidInput, NotFound, Conflict) as error:
                faults += [replace(fault, row=row.number) for fault in error.faults or [Fault(error.message)]]
                if len(faults) >= _MOST_FAULTS:
                    break
    if faults:
        raise InvalidInput.listing(faults)
    return checked


def _check_row(ledger: Ledger, row: Row, checked: _Checked, seen: set[int]) -> None:
    run = None if row.id is None else ledger.run(row.id)
    outcome = results.check(ledger.spec, row.inputs, row.outputs, row.error, run)
    if run is None:
        checked.outside.append(outcome)
        return
    if run.id in seen:
        raise Conflict(f"run {run.id} is listed twice")
    seen.add(run.id)
    if run.state != "pending" and (outcome.inputs, outcome.outputs) == (run.inputs, run.outputs):
        checked.skipped += 1
    elif run.outputs is None:
        checked.proposed.append((row.number, run.id, outcome))
    else:
        raise _different(run.id)


def _different(run_id: int) -> Conflict:
    return Conflict(f"run {run_id} has a different result already; an owner can correct the run")


def _check_room(ledger: Ledger, count: int) -> None:
    if ledger.campaign.runs + count > limits.RUNS:
        raise TooLarge(f"the campaign would have {ledger.campaign.runs + count:,} runs; the limit is {limits.RUNS:,}")


def _store(ledger: Ledger, checked: _Checked, author: str) -> Added:
    campaign, now = ledger.campaign, ledger.now
    if campaign.uid != checked.uid:
        raise Conflict("the campaign was erased while its rows were being read")
    _check_room(ledger, len(checked.outside))
    for number, run_id, outcome in checked.proposed:
        if not results.record(ledger, ledger.run(run_id), outcome, author):
            raise InvalidInput.listing([Fault(_different(run_id).message, row=number)])
    added = [
        runs.Run(campaign.id, run_id, it.state, "outside", it.inputs, now, it.outputs, it.error, author, now)
        for run_id, it in enumerate(checked.outside, campaign.runs + 1)
    ]
    runs.add(ledger.connection, added)
    for run in added:
        ledger.count(run.state, +1)
    if added:
        ledger.replan()
        # Runs from outside may stand in for points of the initial design.
        campaign.designed &= bool(campaign.issued) and ledger.spec.initial_design.method != "smolyak"
    return _tally(checked, dry_run=False)


def _tally(checked: _Checked, *, dry_run: bool) -> Added:
    outcomes = checked.outside + [outcome for _, _, outcome in checked.proposed]
    return Added(
        added=len(checked.outside),
        completed=len(checked.proposed),
        failed=sum(outcome.outputs is None for outcome in outcomes),
        skipped=checked.skipped,
        dry_run=dry_run,
    )
