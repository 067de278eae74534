"""Add many results, all or nothing. Reading and checking happen in a fit process, so other requests go on."""

import asyncio
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from fewruns.errors import Conflict, Fault, InvalidInput, NotFound, TooLarge
from fewruns.schemas import limits
from fewruns.schemas.base import parse_json
from fewruns.schemas.runs import NewRun, NewRuns
from fewruns.schemas.tables import DecimalMark, Imported
from fewruns.server.campaigns import results
from fewruns.server.campaigns.backend import Call, digest
from fewruns.server.campaigns.jobs import reference
from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.campaigns.results import Outcome
from fewruns_storage import Database, runs

Row = TypeVar("Row")
_MOST_FAULTS = 1000
_CHECK_FILE = "fewruns.server.campaigns.reconciling:check_file"


class Update(NamedTuple):
    """A result for a stored run."""

    row: int
    outcome: Outcome


@dataclass
class Checked:
    uid: str
    # Outcomes as plain tuples, which the server unpickles without holding up its other requests.
    outside: list[tuple[str, str | None, str | None]] = field(default_factory=list)
    updates: dict[int, Update] = field(default_factory=dict)
    skipped: int = 0
    notes: list[str] = field(default_factory=list)


async def add_json(call: Call, body: bytes, *, dry_run: bool = False) -> Imported:
    return await _add(call, reference(check_json), body, (), dry_run)


async def add_file(
    call: Call,
    body: bytes,
    *,
    dry_run: bool = False,
    replicates: bool = False,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Imported:
    """Import a CSV or xlsx file, which are told apart by their content."""
    return await _add(call, _CHECK_FILE, body, (replicates, decimal, sheet), dry_run)


async def _add(call: Call, job: str, body: bytes, options: tuple[Any, ...], dry_run: bool) -> Imported:
    request = ("add", digest(body), options)
    async with call.backend.transactions.exclusive(f"import {call.name}"):
        if not dry_run and (replay := await call.read(lambda ledger: call.recall(ledger, request, Imported))):
            return replay
        checked: Checked = await call.backend.pool.run(job, call.name, body, *options)
        if dry_run:
            return _tally(checked, dry_run=True)
        # SQLite has one writer, so all that can be done before the transaction is.
        added = await asyncio.to_thread(_unnumbered, checked, call.author)
        return await call.write_once(request, Imported, lambda ledger: _store(ledger, checked, added, call.author))


def check_json(database: Database, name: str, body: bytes) -> Checked:
    """A job for the pool."""
    listed, seen = NewRuns.parse(parse_json(body)).runs, set[int]()

    def check(number: int, row: NewRun) -> None:
        run = None if row.id is None else ledger.run(row.id)
        outcome = results.check(ledger.spec, row.inputs, row.outputs, row.error, run)
        if run is None:
            checked.outside.append(outcome[:])
            return
        if run.id in seen:
            raise Conflict(f"run {run.id} is listed twice")
        seen.add(run.id)
        if run.state != "pending" and (outcome.inputs, outcome.outputs) == (run.inputs, run.outputs):
            checked.skipped += 1
        elif run.outputs is None:
            checked.updates[run.id] = Update(number, outcome)
        else:
            raise different(run.id)

    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        checked = Checked(ledger.campaign.uid)
        check_room(ledger, sum(row.id is None for row in listed))
        check_each(enumerate(listed, 1), check)
    return checked


def check_each(rows: Iterable[tuple[int, Row]], check: Callable[[int, Row], None], known: Iterable[Fault] = ()) -> None:
    """Raise for every row at fault, not only the first, together with the faults `known` already."""
    faults: list[Fault] = []
    for number, row in rows:
        try:
            check(number, row)
        except (InvalidInput, NotFound, Conflict) as error:
            faults += [replace(fault, row=number) for fault in error.faults or [Fault(error.message)]]
            if len(faults) >= _MOST_FAULTS:
                break
    if faults := [*known, *faults]:
        raise InvalidInput.listing(sorted(faults, key=lambda fault: fault.row or 0))


def different(run_id: int) -> Conflict:
    return Conflict(f"run {run_id} has a different result already; an owner can correct the run")


def check_room(ledger: Ledger, count: int) -> None:
    if ledger.campaign.runs + count > limits.RUNS:
        raise TooLarge(f"the campaign would have {ledger.campaign.runs + count:,} runs; the limit is {limits.RUNS:,}")


def _unnumbered(checked: Checked, author: str) -> list[runs.Run]:
    now = time.time()
    return [
        runs.Run(0, 0, it.state, "outside", it.inputs, now, it.outputs, it.error, author, now)
        for it in map(Outcome._make, checked.outside)
    ]


def _store(ledger: Ledger, checked: Checked, added: list[runs.Run], author: str) -> Imported:
    campaign = ledger.campaign
    if campaign.uid != checked.uid:
        raise Conflict("the campaign was erased while its rows were being read")
    check_room(ledger, len(checked.outside))
    for run_id, update in checked.updates.items():
        if not results.record(ledger, ledger.run(run_id), update.outcome, author):
            raise InvalidInput.listing([Fault(different(run_id).message, row=update.row)])
    for run_id, run in enumerate(added, campaign.runs + 1):
        run.campaign_id, run.id = campaign.id, run_id
        ledger.count(run.state, +1)
    runs.add(ledger.connection, added)
    if added or ledger.verdict_is_old:
        ledger.replan()
    if added:
        # Runs from outside may stand in for points of the initial design.
        campaign.designed &= bool(campaign.issued) and ledger.spec.initial_design.method != "smolyak"
    return _tally(checked, dry_run=False)


def _tally(checked: Checked, *, dry_run: bool) -> Imported:
    outcomes = checked.outside + [update.outcome for update in checked.updates.values()]
    return Imported(
        added=len(checked.outside),
        completed=len(checked.updates),
        failed=sum(outputs is None for _, outputs, _ in outcomes),
        skipped=checked.skipped,
        dry_run=dry_run,
        notes=checked.notes,
    )
