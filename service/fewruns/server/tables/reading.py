"""Read a table's rows as runs of a campaign. What is left out is counted or noted, and never dropped in silence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fewruns.errors import Fault, InvalidInput
from fewruns.schemas import limits
from fewruns.schemas.inputs import Categorical, Constant
from fewruns.schemas.spec import CampaignSpec
from fewruns.schemas.tables import ERROR, RUN, STATE, DecimalMark
from fewruns.server.tables import numbers
from fewruns.server.tables.grids import Cell, text_of
from fewruns.server.tables.headings import Headings, loosely
from fewruns.server.tables.levels import Levels
from fewruns.server.tables.opening import Place, Source, Table, open_table
from fewruns.server.tables.trimming import drop_non_runs

MOST_FAULTS = 1000


class Row(NamedTuple):
    place: Place
    tag: str  # The text in the column `fewruns_run`.
    inputs: dict[str, Any]  # Without those whose cell is empty.
    outputs: dict[str, Any]  # None or NaN where missing.
    error: str | None


@dataclass
class Reading:
    rows: list[Row] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: int = 0


def read_runs(spec: CampaignSpec, sources: Sequence[Source], decimal: DecimalMark | None = None) -> Reading:
    """Values are read, but not yet checked against their laws. A row with no result is skipped."""
    headings, reading = Headings(spec), Reading()
    table = open_table(sources, headings.count)
    where = headings.locate(table.header)
    reading.notes += _check_columns(spec, table, where, headings)
    levels = {law.name: law.values for law in spec.inputs if isinstance(law, Categorical)}
    levels |= {it.name: [it.value] for it in spec.inputs if isinstance(it, Constant) and type(it.value) in (str, bool)}
    numeric = [name for name in where if name not in {*levels, RUN, STATE, ERROR}]
    labelled = {where[name]: Levels(values) for name, values in levels.items() if name in where}
    reading.notes += drop_non_runs(table, [where[name] for name in numeric], list(labelled), where.get(RUN))

    readers = numbers.readers([table.columns[where[name]] for name in numeric], decimal, table.separator)
    read: dict[str, Callable[[Cell], Any]] = dict(zip(numeric, readers, strict=True))
    if percents := [name for name, reader in zip(numeric, readers, strict=True) if reader.has_percents]:
        reading.notes.append(f"Percentages were read as fractions (5% as 0.05) in {listed(percents)}.")
    read |= {name: labelled.get(at, text_of) for name, at in where.items() if name not in read}
    faults = {at: [fault] for at, fault in table.misshapen.items()}
    values = {name: _convert(table, where[name], read[name], faults) for name in where}
    _assemble(spec, table, where, values, faults, reading)
    return reading


def listed(items: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(repr(it[:60]) if isinstance(it, str) else str(it) for it in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def _check_columns(spec: CampaignSpec, table: Table, where: dict[str, int], headings: Headings) -> list[str]:
    used = set(where.values())
    spare = [text for at, text in enumerate(table.header) if text and at not in used]
    optional = {law.name for law in spec.inputs if isinstance(law, Constant) or RUN in where}
    lacking = [column for law in spec.inputs if law.name not in optional for column in law.columns]
    absent = [output.name for output in spec.outputs if where.keys().isdisjoint(output.columns)]
    needed = [output for output in spec.outputs if output.name not in absent] or spec.outputs
    lacking += [column for output in needed for column in output.columns]
    if lacking := [name for name in lacking if name not in where]:
        message = f"the table has no column for {listed(lacking)}"
        if table.columns and headings.count([text_of(cell) for cell in table.columns[0][:500]]) > 1:
            raise InvalidInput(f"{message}: its names run down the first column, and each run needs a row of its own")
        hint = f"its other headings are {listed(spare, 20)}" if where else f"its headings seem to be {listed(spare)}"
        hint += "" if "".join(spare).isascii() else " (if they look garbled, save the file in UTF-8)"
        raise InvalidInput.listing([Fault(f"{message}; {hint}" if spare else message, column=lacking[0])])
    notes = [f"Columns left out: {listed(spare)}."] if spare else []
    unlisted = [it for law in spec.inputs if not isinstance(law, Constant) for it in law.columns if it not in where]
    if unlisted := unlisted + absent:
        notes.append(f"There is no column for {listed(unlisted)}.")
    if renamed := [table.header[at] for name, at in where.items() if loosely(table.header[at]) != loosely(name)]:
        notes.append(f"Headings matched by their first part, with no change of unit: {listed(renamed)}.")
    return notes


def _convert(table: Table, column: int, read: Callable[[Cell], Any], faults: dict[int, list[Fault]]) -> list[Any]:
    if isinstance(read, numbers.Numbers) and (plain := read.at_once(table.columns[column])):
        return plain
    values = []
    for at, cell in enumerate(table.columns[column]):
        try:
            values.append(read(cell))
        except ValueError as error:
            values.append(cell)
            if at not in table.misshapen and len(faults.setdefault(at, [])) < 10:
                faults[at].append(table.places[at].fault(str(error), table.header[column]))
    return values


def _assemble(
    spec: CampaignSpec,
    table: Table,
    where: dict[str, int],
    values: dict[str, list[Any]],
    faults: dict[int, list[Fault]],
    reading: Reading,
) -> None:
    tags, states, errors = (values.get(name) or [""] * len(table.places) for name in (RUN, STATE, ERROR))
    inputs = [(name, values[name]) for name in spec.columns if name in values]
    measured = [(it, [values[name] for name in it.columns]) for it in spec.outputs if it.columns[0] in values]
    results = [name for output, _ in measured for name in output.columns]
    unfinished, excluded = [], []
    for at, place in enumerate(table.places):
        entered = [name for name in results if values[name][at] is not None]
        error = errors[at] or ("failed" if states[at] == "failed" and not entered else None)
        if states[at] == "excluded":
            excluded.append(place.row)
        elif not (entered or error or at in table.misshapen):
            unfinished.append(place.row)
        elif at in faults:
            reading.faults += faults[at]
        elif (has_value := any(math.isfinite(values[name][at]) for name in entered)) and error:
            reading.faults.append(place.fault("the row has both a result and an error; clear one", ERROR))
        else:
            if not has_value:
                error = error or f"{entered[0]}: {text_of(table.columns[where[entered[0]]][at])}"
                error = error[-limits.TEXT_LENGTH :].replace("\0", "")
            given = {name: column[at] for name, column in inputs if column[at] is not None}
            outputs = {it.name: [step[at] for step in steps] if it.axis else steps[0][at] for it, steps in measured}
            reading.rows.append(Row(place, tags[at], given, outputs, error))
        if len(reading.faults) >= MOST_FAULTS:
            break
    reading.skipped = len(unfinished) + len(excluded)
    for rows, what in ((unfinished, "with no result yet"), (excluded, "marked as excluded")):
        if rows:
            reading.notes.append(f"Rows {what} were skipped: {listed(rows)}.")
