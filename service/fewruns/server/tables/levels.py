"""Read the level of a categorical or constant input from a cell."""

from collections.abc import Sequence
from functools import lru_cache

from fewruns.schemas.base import Value
from fewruns.server.tables.grids import Cell, text_of
from fewruns.server.tables.headings import loosely
from fewruns.server.tables.numbers import any_reading

# Spreadsheets write booleans into CSV in their own language.
TRUTHS = {
    word: truth
    for truth, words in {
        True: "true yes wahr vrai verdadero verdadeiro vero waar",
        False: "false no falsch faux falso onwaar",
    }.items()
    for word in words.split()
}
_INITIALS = {"t": True, "y": True, "f": False, "n": False}


class Levels:
    """A cell that spells no level, or several, is passed on as it is, for the checks to refuse."""

    def __init__(self, levels: Sequence[Value]) -> None:
        self._levels = levels
        self._find = lru_cache(1000)(self._search)

    def __call__(self, cell: Cell) -> Value | None:
        return self._find(text) if (text := text_of(cell)) else None

    def _search(self, text: str) -> Value:
        word, number = loosely(text), any_reading(text)
        truth = (TRUTHS | _INITIALS).get(word, number)
        for alike in (
            [level for level in self._levels if str(level) == text],
            [level for level in self._levels if isinstance(level, str) and loosely(level) == word],
            [level for level in self._levels if isinstance(level, bool) and level == truth],
            [level for level in self._levels if number is not None and any_reading(level) == number],
        ):
            # `1,000` might be a thousand, which is no reason to take it for the level 1.
            if len(alike) == 1 and not self._is_twofold(text, alike[0]):
                return alike[0]
        return text[:200]

    def _is_twofold(self, text: str, level: Value) -> bool:
        grouped = any_reading(text.replace(",", "").replace(".", "")) if text[-4:-3] in (",", ".") else None
        return str(level) != text and grouped != level and grouped in self._levels
