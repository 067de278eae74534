"""Recognise the stored runs among a file's rows, although a spreadsheet has rounded them or a gap has been filled."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

_DIGITS = 6  # The fewest that a spreadsheet keeps when it saves a cell of the general format as CSV.
_ROUNDING = 0.51 * 10 ** (1 - _DIGITS)
_MOST_CANDIDATES = 64


class Version(NamedTuple):
    """What a run holds, or held before a correction."""

    inputs: Mapping[str, Any]
    outputs: Mapping[str, Any] | None


def same(first: Any, second: Any) -> bool:
    """Whether two values are equal, or one is the other rounded to six digits or more."""
    if first == second:
        return True
    if not (type(first) is type(second) is float and math.isclose(first, second, rel_tol=_ROUNDING)):
        return False
    if math.isclose(first, second, rel_tol=1e-14):
        return True
    shorter = min((Decimal(repr(it)).normalize() for it in (first, second)), key=lambda it: len(it.as_tuple().digits))
    digits = max(_DIGITS, len(shorter.as_tuple().digits))
    return abs(first - second) <= 0.51 * 10.0 ** (shorter.adjusted() + 1 - digits)


def same_inputs(row: Version, stored: Version) -> bool:
    return all(map(same, row.inputs.values(), stored.inputs.values()))


def agrees(row: Version, stored: Version) -> bool:
    """Whether the row may be this run: no value differs where both have one, and a failure is one in both."""
    if row.outputs is None and stored.outputs is not None:
        return False
    return same_inputs(row, stored) and all(old is None or same(new, old) for new, old in _pairs(row, stored))


def adds_to(row: Version, stored: Version) -> bool:
    return any(old is None for _, old in _pairs(row, stored))


def merge(row: Version, stored: Version) -> dict[str, Any]:
    """The stored outputs, with their gaps filled from the row."""

    def fill(new: Any, old: Any) -> Any:
        if isinstance(new, list) and isinstance(old, list):
            return list(map(fill, new, old))
        return new if old is None else old

    return {name: fill(new, (stored.outputs or {}).get(name)) for name, new in (row.outputs or {}).items()}


def _pairs(row: Version, stored: Version) -> Iterator[tuple[float, float | None]]:
    """Each output value that the row has, beside the stored one."""
    for name, new in (row.outputs or {}).items():
        old = (stored.outputs or {}).get(name)
        steps = zip(new, old or [None] * len(new), strict=True) if isinstance(new, list) else [(new, old)]
        yield from (pair for pair in steps if pair[0] is not None)


class Neighbours:
    """Finds the runs whose inputs may be a row's but for rounding, without comparing every pair.

    Runs are sorted by a weighted sum of the logarithms of their inputs, which rounding moves by a known bound.
    """

    def __init__(self, runs: Iterable[tuple[int, Sequence[Version]]], inputs: int) -> None:
        self._weights = [1 + math.sqrt(2 + at) % 1 / 2 + at / (7 * inputs) for at in range(inputs)]
        self._reach = 2 * _ROUNDING * sum(self._weights)
        self._sorted = sorted({(self._position(it.inputs), run_id) for run_id, versions in runs for it in versions})

    def near(self, row: Version) -> list[int]:
        position = self._position(row.inputs)
        start = bisect_left(self._sorted, (position - self._reach,))
        end = bisect_left(self._sorted, (position + self._reach,), start)
        return [run_id for _, run_id in self._sorted[start : min(end, start + _MOST_CANDIDATES)]]

    def _position(self, inputs: Mapping[str, Any]) -> float:
        return sum(
            weight * (math.log(abs(it)) + 31 * (it < 0) if type(it) is float and it else 53 + hash(it) % 9973)
            for weight, it in zip(self._weights, inputs.values(), strict=True)
        )
