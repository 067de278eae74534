"""Take out the rows that are no runs: units under the header, the header again, comments, and totals at the end."""

import re
from collections.abc import Sequence

from fewruns.errors import InvalidInput
from fewruns.server.tables.grids import Cell, is_blank, text_of
from fewruns.server.tables.headings import loosely
from fewruns.server.tables.numbers import is_missing
from fewruns.server.tables.opening import Table

_NUMERAL = re.compile(r"\W*\d")
# A run may well be called "mean" or "max", after its settings.
_SUMMARY = re.compile(r"(?:(?:grand |sub)?totals?|sum|stdev|count|(mean|average|avg|median|std|sd|min|max)):?", re.I)


def drop_non_runs(table: Table, numeric: Sequence[int], labelled: Sequence[int], tags: int | None) -> list[str]:
    """`numeric`, `labelled` and `tags` are the positions of the columns that are read. Returns notes for the user."""
    columns, dropped = [table.columns[at] for at in numeric], []
    for row in range(len(table.places)):
        if not any(_is_numeral(column[row]) for column in columns) and _is_prose(table, row, numeric, labelled, tags):
            dropped.append(row)
    wordy = set(dropped)
    for row in reversed(range(len(table.places))):
        if row in wordy:
            continue
        at, label = next(((at, it[row]) for at, it in enumerate(table.columns) if not is_blank(it[row])), (0, ""))
        if at in labelled or not (found := _SUMMARY.fullmatch(text_of(label))):
            break
        if found[1] and at not in numeric and not any(is_blank(table.columns[at][row]) for at in (*numeric, *labelled)):
            message = f"{text_of(label)!r} may be a run or a summary of the runs; delete the row, or change its label"
            raise InvalidInput.listing([table.places[row].fault(message)])
        dropped.append(row)
    if not dropped:
        return []
    rows = ", ".join(str(table.places[row].row) for row in sorted(dropped)[:8]) + ", ..." * (len(dropped) > 8)
    kept = sorted(set(range(len(table.places))).difference(dropped))
    table.columns = [[column[row] for row in kept] for column in table.columns]
    table.places = [table.places[row] for row in kept]
    table.misshapen = {at: table.misshapen[row] for at, row in enumerate(kept) if row in table.misshapen}
    return [f"Rows of text or totals were left out: {rows}."]


def _is_numeral(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(_NUMERAL.match(cell))


def _is_prose(table: Table, row: int, numeric: Sequence[int], labelled: Sequence[int], tags: int | None) -> bool:
    """Whether a row without numbers is no run. One that names a run, or has all its levels, is a run that failed."""
    headings = [loosely(table.header[at]) for at in (*numeric, *labelled)]
    words = [loosely(text_of(table.columns[at][row])) for at in (*numeric, *labelled)]
    if words == headings:
        return True
    if row and len(set(words) & set(headings)) > 1:
        message = "a second header starts here, with its columns in another order; give each table its own file"
        raise InvalidInput.listing([table.places[row].fault(message)])
    if tags is not None and text_of(table.columns[tags][row]).lower().startswith("run-"):
        return False
    has_levels = labelled and not any(is_blank(table.columns[at][row]) for at in labelled)
    cells = [table.columns[at][row] for at in numeric]
    is_units = row == 0 and len(cells) > 1 and not any(map(is_blank, cells))
    return not all(map(is_missing, cells)) and (is_units or not has_levels)
