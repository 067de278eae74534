"""Outputs that sit on a floor or a ceiling over part of the space: no yield, no ignition, a saturated sensor.

A smooth model cannot follow the edge. So the edge is learned as a region, and the process sees only the runs inside it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Mask
from fewruns_designs.gp.covariance import Covariance
from fewruns_designs.gp.process import GaussianModel, GaussianProcess
from fewruns_designs.inputs import Space
from fewruns_designs.inputs.regions import Region, fit_region
from fewruns_designs.surrogate import Subsets

FEWEST_TIED = 3
FEWEST_LIVE = 5
SMALL = 0.15


class Edge(NamedTuple):
    level: float
    live: Mask
    """Which runs are off the plateau."""
    region: Region


def find_edge(space: Space, points: Array, values: Array) -> Edge | None:
    """The plateau, if several runs in general position tie at an extreme, and a simple region separates them."""
    level = float(max(values.min(), values.max(), key=lambda extreme: np.sum(values == extreme)))
    live = values != level
    continuous = points[~live].T[[law.levels is None for law in space.laws]]
    if live.sum() < FEWEST_LIVE or min((len(np.unique(unit)) for unit in continuous), default=0) < FEWEST_TIED:
        return None
    # A few runs outline an edge poorly. If the output comes down to it with no jump, a smooth model does better.
    heights = np.sort(np.abs(values[live] - level))
    if np.mean(~live) < SMALL and heights[0] < heights[len(heights) // 4] / 2:
        return None
    region = fit_region(space, points, live)
    separates = len(region.faces) and np.mean((region.margins(points).min(axis=1) > 0) == live) > 0.97
    return Edge(level, live, region) if separates else None


class Plateau(GaussianModel):
    def __init__(self, points: Array, values: Array, edge: Edge, inner: GaussianModel) -> None:
        self.space, self.points, self.values, self.edge, self.inner = inner.space, points, values, edge, inner
        self.memory, self.freedom = inner.memory, inner.freedom * len(values) / len(inner.values)

    @cached_property
    def held_out(self) -> Array:
        """The edge is not learned again, but each run's height is weighed by its chance of being inside."""
        values = self.inner.mean(self.points)
        values[self.edge.live] = self.inner.held_out
        return self.edge.level + self._heights(values) * self.edge.region.chance(self.points)

    @property
    def leader(self) -> GaussianProcess:
        return self.inner.leader

    def _heights(self, values: Array) -> Array:
        """Above a floor, or below a ceiling."""
        beyond = np.maximum if self.edge.level == self.values.min() else np.minimum
        return np.asarray(beyond(values - self.edge.level, 0))

    def swapped(self, base: Array, other: Array, subsets: Subsets) -> Array:
        inside = self.edge.region.swapped_margins(base, other, subsets) > 0
        return np.asarray(self.edge.level + self._heights(self.inner.swapped(base, other, subsets)) * inside)

    def covariance(self, points: Array) -> Covariance:
        inner, region = self.inner.covariance(points), self.edge.region
        heights, chance = self._heights(inner.mean), region.chance(points)
        edge = heights[:, None] * region.wobble(points)
        toss = heights**2 * chance * (1 - chance)
        return Covariance(
            self.edge.level + heights * (region.margins(points).min(axis=1) > 0),
            chance**2 * inner.variance + (edge**2).sum(axis=1) + toss,
            chance * inner.noise,
            [part.scaled(chance) for part in inner.parts],
            np.hstack([chance[:, None] * inner.wobble, edge]),
        )
