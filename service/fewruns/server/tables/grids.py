"""Rows of cells as any format gives them, their limits, and where the header is among them."""

from collections.abc import Callable, Iterable, Sequence
from statistics import mode
from typing import Any, NamedTuple

from fewruns.errors import TooLarge
from fewruns.schemas import limits
from fewruns.server.tables.numbers import is_number

MOST_CELLS = 10_000_000
_HEAD_ROWS, _HEAD_CELLS = 200, 25_000

Cell = Any  # Text, or from a workbook also a number, a boolean or a date. An empty cell is "".
Line = tuple[int, list[Cell]]  # A row, with the number that a spreadsheet shows beside it.
Recognise = Callable[[list[str]], int]  # How many of the wanted columns a row of headings names.


class Grid(NamedTuple):
    lines: list[Line]  # Without the blank ones.
    separator: str | None  # None for a workbook.


class Header(NamedTuple):
    position: int
    merit: tuple[int, int]  # Of two readings of one file, the one with more merit is the table.


def text_of(cell: Cell) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def filled(rows: Iterable[list[Cell]], first: int = 1) -> Iterable[Line]:
    return (line for line in enumerate(rows, first) if not all(map(is_blank, line[1])))


def collect(lines: Iterable[Line]) -> list[Line]:
    kept = []
    for line in lines:
        kept.append(line)
        if len(kept) > limits.RUNS + _HEAD_ROWS:
            raise TooLarge(f"the table has more than {limits.RUNS:,} rows, which is the limit")
    return kept


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise TooLarge(f"the table spans {count:,} cells, and the limit is {MOST_CELLS:,}")


def find_header(lines: Iterable[Line], recognise: Recognise) -> Header:
    """The first row that names the most wanted columns. If none does, the wordiest that is as wide as the table."""
    head, cells = [], 0
    for _, row in lines:
        head.append(row)
        if (cells := cells + len(row)) > _HEAD_CELLS or len(head) == _HEAD_ROWS:
            break
    if not head:
        return Header(0, (0, -1))
    words = [_count_words(row) for row in head]
    known = [recognise(list(map(text_of, row))) if count else 0 for row, count in zip(head, words, strict=True)]
    if max(known):
        return Header(max(range(len(head)), key=lambda at: (known[at], words[at])), (max(known), 0))
    width = mode(len(row) for row in reversed(head))
    position = max(range(len(head)), key=lambda at: (0 <= width - len(head[at]) <= 1, words[at]))
    fitting = [row for row in head[position + 1 :] if all(map(is_blank, row[len(head[position]) :]))]
    has_numbers = 2 * sum(any(map(is_number, row)) for row in fitting) >= max(1, len(head) - position - 1)
    return Header(position, (0, has_numbers * min(width, len(head[position]), 2)))


def _count_words(row: Sequence[Cell]) -> int:
    return sum(isinstance(cell, str) and not (is_blank(cell) or is_number(cell)) for cell in row)
