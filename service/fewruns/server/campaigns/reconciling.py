"""Decide what each row of a file is to a campaign: a result awaited, a copy, the rest of a result, or a new run."""

from collections import defaultdict

from pydantic_core import from_json

from fewruns.errors import Conflict, InvalidInput, NotFound
from fewruns.schemas.tables import RUN, DecimalMark
from fewruns.server.campaigns import results
from fewruns.server.campaigns.importing import Checked, Update, check_each, check_room, different
from fewruns.server.campaigns.ledger import Ledger, encode
from fewruns.server.campaigns.results import Outcome
from fewruns.server.tables import copies
from fewruns.server.tables.copies import Version
from fewruns.server.tables.opening import Source
from fewruns.server.tables.reading import Row, listed, read_runs
from fewruns.server.tables.writing import tagged_run
from fewruns_storage import Database, history, runs


def check_file(
    database: Database, name: str, body: bytes, replicates: bool, decimal: DecimalMark | None, sheet: str | None
) -> Checked:
    """A job for the pool."""
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        spec, uid = ledger.spec, ledger.campaign.uid
    reading = read_runs(spec, [Source(body, sheet=sheet)], decimal)
    if not (reading.rows or reading.faults or reading.skipped):
        raise InvalidInput("the table has a header, but no runs")
    checked = Checked(uid, skipped=reading.skipped, notes=reading.notes)
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        stored = _Stored(ledger, checked)
    check_each(((row.place.row, row) for row in reading.rows), stored.take, reading.faults)
    if stored.strangers:
        checked.notes.append(f"Rows whose {RUN} is not of this campaign are outside runs: {listed(stored.strangers)}.")
    if stored.adjusted:
        checked.notes.append(f"Rows with other settings than those proposed: {listed(stored.adjusted)}.")
    new = [outcome for _, outcome in stored.untagged] if replicates else stored.without_copies()
    checked.outside = [outcome[:] for outcome in new]
    check_room(ledger, len(checked.outside))
    return checked


class _Stored:
    """A campaign's runs. Each stands for at most one row of the file, so that true repeats are kept."""

    def __init__(self, ledger: Ledger, checked: Checked) -> None:
        self._spec, self._checked = ledger.spec, checked
        self._runs = {run.id: run for run in runs.every(ledger.connection, ledger.campaign.id)}
        self._claimed: set[int] = set()
        self._earlier: dict[int, list[Version]] = defaultdict(list)
        for event in history.events(ledger.connection, ledger.campaign.id):
            if (before := from_json(event.before))["outputs"] or before["error"]:
                self._earlier[event.run_id].append(Version(before["inputs"], before["outputs"]))
        self.untagged: list[tuple[int, Outcome]] = []
        self.strangers: list[int] = []
        self.adjusted: list[int] = []

    def take(self, number: int, row: Row) -> None:
        if not row.tag or (run_id := tagged_run(self._checked.uid, row.tag)) is None:
            self.strangers += [number] * bool(row.tag)
            self.untagged.append((number, results.check(self._spec, row.inputs, row.outputs, row.error)))
            return
        if not (run := self._runs.get(run_id)):
            raise NotFound(f"the campaign has no run {run_id}")
        if run_id in self._claimed:
            raise Conflict(f"run {run_id} is listed twice; for a repeat, clear its {RUN} in this row")
        self._claimed.add(run_id)
        proposed = from_json(run.inputs)
        changed = {name: value for name, value in row.inputs.items() if not copies.same(value, proposed[name])}
        outcome = results.check(self._spec, changed, row.outputs, row.error, run)
        if run.state != "pending" and (outcome.inputs, outcome.outputs) == (run.inputs, run.outputs):
            self._checked.skipped += 1
        elif run.state == "pending" or not self._absorb(number, _version(outcome), run):
            if run.outputs is not None:
                raise different(run_id)
            self._checked.updates[run_id] = Update(number, outcome)
            self.adjusted += [number] * (outcome.inputs != run.inputs)

    def without_copies(self) -> list[Outcome]:
        free = {run.id: run for run in self._runs.values() if run.state != "pending" and run.id not in self._claimed}
        identical, rest = defaultdict(list), []
        for run in free.values():
            identical[run.inputs, run.outputs].append(run.id)
        for number, outcome in self.untagged:
            if ids := identical.get((outcome.inputs, outcome.outputs)):
                del free[ids.pop()]
                self._checked.skipped += 1
            else:
                rest.append((number, outcome))
        return self._without_near_copies(rest, free) if rest and free else [outcome for _, outcome in rest]

    def _without_near_copies(self, rows: list[tuple[int, Outcome]], free: dict[int, runs.Run]) -> list[Outcome]:
        index = copies.Neighbours(((it.id, self._versions(it)) for it in free.values()), len(self._spec.columns))
        new, repeats = [], []
        for number, outcome in rows:
            row = _version(outcome)
            near = [free[run_id] for run_id in index.near(row) if run_id in free]
            if match := next((run for run in near if self._absorb(number, row, run)), None):
                del free[match.id]
                continue
            new.append(outcome)
            if any(copies.same_inputs(row, _version(run)) for run in near):
                repeats.append(number)
        if repeats:
            self._checked.notes.append(
                f"Rows with the inputs of a stored run but another result are repeats: {listed(repeats)}. "
                "If one was meant as a correction, exclude the earlier run."
            )
        return new

    def _absorb(self, number: int, row: Version, run: runs.Run) -> bool:
        """Take the row as this finished run, if it is a copy of it, even from before a correction, or fills it in."""
        versions = self._versions(run)
        if not (agreeing := [version for version in versions if copies.agrees(row, version)]):
            return False
        if not all(copies.adds_to(row, version) for version in agreeing):
            self._checked.skipped += 1
        elif copies.adds_to(row, versions[0]) and (agreeing[0] is versions[0] or any(it.outputs for it in agreeing)):
            merged = Outcome(run.inputs, encode(copies.merge(row, versions[0])), None)
            self._checked.updates[run.id] = Update(number, merged)
        else:
            return False
        return True

    def _versions(self, run: runs.Run) -> list[Version]:
        return [_version(run), *self._earlier.get(run.id, ())]


def _version(stored: runs.Run | Outcome) -> Version:
    return Version(from_json(stored.inputs), from_json(stored.outputs or "null"))
