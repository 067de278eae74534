"""Try every category a few times, however sure a model is. One run cannot tell a shift from an interaction."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space

ENOUGH = 3
"""A category needs this many results. It is given up after as many runs without one."""


class Category(NamedTuple):
    column: int
    unit: float
    probability: float
    results: int
    wanted: int
    """How many more runs to try."""


def thin_categories(space: Space, fruitful: Array, finished: Array) -> Iterator[Category]:
    """Those with too few results. `finished` holds the `fruitful` points, and those that gave no usable result."""
    for column, law in enumerate(space.laws):
        if not law.ordered:
            enough = int(min(ENOUGH, space.size / (law.levels or 1)))
            for unit, probability in zip(*law.quadrature(1), strict=True):
                results, runs = (int(np.sum(points[:, column] == unit)) for points in (fruitful, finished))
                if results < enough:
                    yield Category(column, unit, probability, results, (enough - results) * (runs - results < ENOUGH))


def with_categories(thin: list[Category], pending: Array, taken: Array, points: Array) -> Array:
    """The new points, with thin categories in place of others, as far as pending runs do not bring them already."""
    points, seen = points.copy(), {point.tobytes() for point in (*taken, *points)}
    for it in sorted(thin, key=lambda it: (it.results, -it.probability)):
        coming = np.r_[pending[:, it.column], points[:, it.column]] == it.unit
        spare = ~np.isin(points[:, it.column], [other.unit for other in thin if other.column == it.column])
        for row in np.flatnonzero(spare)[: max(it.wanted - int(coming.sum()), 0)]:
            changed = np.where(np.arange(points.shape[1]) == it.column, it.unit, points[row])
            if changed.tobytes() not in seen:
                points[row] = changed
                seen.add(changed.tobytes())
    return points
