"""Read numbers as people and spreadsheets spell them. `1,234` is read only where the table shows what it means."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

_OTHER = {".": ",", ",": "."}
_PLAIN = str.maketrans(
    "−–\u00a0\u202f\u2009’－．，０１２３４５６７８９", "--   '-.,0123456789", "$€£¥\u200b\u200e\ufeff"
)
_EXPONENT = r"(?: ?[eEdD](?P<power>[-+]?\d{1,4}))?(?P<percent> ?%)?"
_SPELLINGS = {
    mark: re.compile(
        rf"(?P<sign>[-+]?) ?(?=[{mark}]?\d)(?P<whole>[1-9]\d{{0,2}}(?P<gap>[ '{other}])\d{{3}}(?:(?P=gap)\d{{3}})*|\d*)"
        rf"(?:[{mark}](?P<part>\d*))?{_EXPONENT}"
    )
    for mark, other in _OTHER.items()
}
# In a column's text, one cell to a line: a mark that cannot separate thousands, and one that can do nothing else.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:\d\d?(?![\d.,])|\d{{4}}|\d{{3}}[eEdD]|(?<!\d[{mark}])\d)|(?:(?<![\d.,])0|\d{{4}})[{mark}]\d"
    )
    for mark in _OTHER
}
_GROUPED = {mark: re.compile(rf"\d[{mark}]\d{{3}}[.,]\d") for mark in _OTHER}
_MISSING = re.compile(
    r"[-–—?.]+|[-+]?(?:nan|inf|infinity|∞)|n[./]?[ad]\.?|<na>|null|none|missing|fail(?:ed|ure)?|error"
    r"|#[^\W\d][\w/ ]*[!?]?|#[¡¿].*|err:\d+",
    re.IGNORECASE,
)


class Uncalculated:
    """Stands for a formula that a workbook holds no value for."""


def is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return len(cell) < 400 and any(spelling.fullmatch(_plain(cell)) for spelling in _SPELLINGS.values())
    return isinstance(cell, float | int) and not isinstance(cell, bool)


def is_missing(cell: Any) -> bool:
    """Whether the cell says that there is no value, as `NaN`, `n/a` and `#DIV/0!` do."""
    return isinstance(cell, str) and bool(_MISSING.fullmatch(cell.strip()))


class Numbers:
    """Reads the cells of one column. `decimal` holds the marks that may be decimal where a cell does not show it."""

    def __init__(self, cells: Iterable[Any]) -> None:
        text = "\n".join([cell for cell in cells if isinstance(cell, str)])
        self._marks = present = [mark for mark in _OTHER if mark in text]
        self.shown = {mark for mark in present if _DECIMAL[mark].search(text)}
        # The decimal marks that go with the thousands separators which the column shows.
        self.grouped = {_OTHER[mark] for mark in present if mark not in self.shown and _GROUPED[mark].search(text)}
        self.shown |= self.grouped
        self.has_percents, self._is_tidy = "%" in text, "_" not in text
        self.decimal: set[str] = set()

    def at_once(self, cells: Iterable[Any]) -> list[float] | None:
        """The whole column, if every cell is a plain number, as in most large tables."""
        with suppress(ValueError, TypeError):
            return list(map(float, cells)) if self._is_tidy and ("." in self.decimal or not self._marks) else None
        return None

    def __call__(self, cell: Any) -> float | None:
        """None for an empty cell, and NaN for one that says that the value is missing."""
        if type(cell) is not str:
            if isinstance(cell, float | int):
                return float(cell)
            if isinstance(cell, Uncalculated):
                raise ValueError("this formula has no saved value; open the workbook in a spreadsheet and save it")
            raise ValueError(f"the spreadsheet holds a date or time here ({cell}); format the cell as a number")
        if self._is_tidy:
            try:
                if "." in self.decimal:
                    return float(cell)
                if "," in self.decimal and "." not in cell:
                    return float(cell.replace(",", "."))
            except ValueError:
                pass
        return self._read_slowly(cell)

    def _read_slowly(self, cell: str) -> float | None:
        if not (text := _plain(cell)):
            return None
        if is_missing(text):
            return math.nan
        readings = {mark: _value(found) for mark, it in _SPELLINGS.items() if (found := it.fullmatch(text[:400]))}
        if not readings or len(text) > 400:
            raise ValueError(f"{cell.strip()[:50]!r} is not a number")
        if len(set(readings.values())) == 1:
            return readings.popitem()[1]
        for mark in self.decimal & {*text} or self.decimal & self.grouped:
            return readings[mark]
        raise ValueError(
            f"{text!r} is {readings['.']:g} with a decimal point, and {readings[',']:g} with a decimal comma; "
            "say which with the option decimal: 'point' or 'comma'"
        )


def readers(columns: Sequence[Iterable[Any]], stated: str | None, separator: str | None) -> list[Numbers]:
    """A reader for each column. A mark is decimal if the user says so, or the column shows it, or else the table does.

    The other mark separates thousands only if some cell shows that too: a pasted column may have marks of its own.
    """
    found = [Numbers(cells) for cells in columns]
    in_table = {mark for column in found for mark in column.shown} or ({"."} if separator == "," else set())
    grouped = {mark for column in found for mark in column.grouped}
    for column in found:
        marks = {{"point": ".", "comma": ","}[stated]} if stated else column.shown or in_table
        column.decimal = marks if len(marks) == 1 else set()
        column.grouped = marks if stated else grouped
    return found


def any_reading(cell: Any) -> float | None:
    """The number in a cell that is no more than a label, such as a step in a heading."""
    with suppress(ValueError, TypeError):
        return float(cell.replace(",", ".") if isinstance(cell, str) else cell)
    return None


def _plain(cell: str) -> str:
    return cell.translate(_PLAIN).strip().removeprefix("'").removeprefix('="').removesuffix('"')


def _value(found: re.Match[str]) -> float:
    whole = found["whole"].replace(found["gap"] or " ", "")
    power = int(found["power"] or 0) - 2 * bool(found["percent"])
    return float(f"{found['sign']}{whole or 0}.{found['part'] or 0}e{power}")
