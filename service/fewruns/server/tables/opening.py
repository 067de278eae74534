"""Turn one file, or several that belong together, into named columns of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from statistics import mode
from typing import NamedTuple

from fewruns.errors import Fault, InvalidInput, Malformed
from fewruns.server.tables import delimited, grids, workbook
from fewruns.server.tables.grids import Cell, Recognise, is_blank, text_of


class Source(NamedTuple):
    """A file, with what the user says about it. `name` is for messages, where there are several."""

    body: bytes
    name: str | None = None
    sheet: str | None = None


class Place(NamedTuple):
    file: str | None
    row: int

    def fault(self, message: str, column: str | None = None) -> Fault:
        return Fault(message, self.file, self.row, column)


@dataclass
class Table:
    header: list[str]
    columns: list[Sequence[Cell]]
    places: list[Place]  # One for each row.
    misshapen: dict[int, Fault]  # By row: those whose cells may have slipped into the wrong columns.
    separator: str | None
    last_file: int = 0  # With files side by side, the first column of the last one.


def open_table(sources: Sequence[Source], recognise: Recognise) -> Table:
    """Files with the same columns follow one another. Any others stand side by side, row for row."""
    tables = []
    for source in sources:
        try:
            tables.append(_open(source, recognise))
        except InvalidInput as error:
            if source.name is None:
                raise
            faults = [replace(fault, field=source.name) for fault in error.faults or [Fault(error.message)]]
            raise type(error).listing(faults) from None
    table = tables[0]
    for source, other in zip(sources[1:], tables[1:], strict=True):
        if sorted(other.header) == sorted(table.header):
            _stack(table, other)
        else:
            _adjoin(table, other, f"{sources[0].name} and {source.name}")
        table.separator = table.separator if table.separator == other.separator else None
    return table


def _open(source: Source, recognise: Recognise) -> Table:
    if source.body.startswith(b"\xd0\xcf\x11\xe0"):
        raise Malformed("this is an old .xls workbook, or one with a password; save it as plain xlsx or as CSV")
    if source.body.startswith(b"PK\x03\x04"):
        lines, separator = workbook.read(source.body, recognise, source.sheet)
    else:
        lines, separator = delimited.read(source.body, recognise)
    if not lines:
        raise InvalidInput("the file is empty")
    (_, header), *lines = lines[grids.find_header(lines, recognise).position :]
    rows = [row for _, row in lines]
    places = [Place(source.name, number) for number, _ in lines]
    width, misshapen = len(header), {}
    if separator and rows:
        usual = max(width, mode(map(len, rows)))
        for at, row in enumerate(rows):
            if len(row) != width and (separator == " " or len(row) > usual or not all(map(is_blank, row[width:]))):
                hint = "; a decimal comma, or a comma in a text, needs quotation marks" * (separator == ",")
                misshapen[at] = places[at].fault(f"the row has {len(row)} cells, and the header has {width}{hint}")
    grids.check_cells(width * len(rows))
    columns = [column[1:] for column, _ in zip(zip_longest(header, *rows, fillvalue=""), header, strict=False)]
    return Table([" ".join(text_of(cell).splitlines()) for cell in header], [*columns], places, misshapen, separator)


def _stack(table: Table, other: Table) -> None:
    table.misshapen |= {len(table.places) + at: fault for at, fault in other.misshapen.items()}
    table.places += other.places
    for at, name in enumerate(table.header):
        twin = at if table.header == other.header else other.header.index(name)
        table.columns[at] = [*table.columns[at], *other.columns[twin]]


def _adjoin(table: Table, other: Table, files: str) -> None:
    if len(table.places) != len(other.places):
        raise InvalidInput(
            f"{files} have different columns, so they are read side by side, but they have {len(table.places):,} and "
            f"{len(other.places):,} rows; write NaN for a result that is missing"
        )
    table.misshapen |= other.misshapen
    table.last_file, ours = len(table.header), dict(zip(table.header, table.columns, strict=True))
    for name, cells in zip(other.header, other.columns, strict=True):
        if name in ours:
            left, right = list(map(text_of, ours[name])), list(map(text_of, cells))
            if left == right:
                continue
            if len(set(left)) == len(left) or sorted(left) == sorted(right):
                place = next(place for place, a, b in zip(other.places, left, right, strict=True) if a != b)
                raise InvalidInput.listing([place.fault(f"{files} differ here; put their rows in one order", name)])
        table.header.append(name)
        table.columns.append(cells)
