"""Where runs fail."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Mask
from fewruns_designs.inputs import Law, Space
from fewruns_designs.inputs.regions import Region, fit_region
from fewruns_designs.plans.sobol import integration_points
from fewruns_designs.strategies.history import History


class Extent(NamedTuple):
    """The part of one factor's range that a failing zone spans."""

    column: int
    unit: Array
    """Its two ends, as probabilities, 0 or 1 where it is open; for a category, each level in it."""


class Failures(NamedTuple):
    probability: float
    """The share of the inputs' probability where runs are expected to fail."""
    zones: list[list[Extent]]


def working_region(space: Space, history: History) -> Region:
    points = np.vstack([history.completed, history.failed])
    return fit_region(space, points, np.arange(len(points)) < len(history.completed))


def success_chance(space: Space, history: History, points: Array) -> Array:
    """How likely a run is to work at each point, leaving aside failures that strike anywhere alike."""
    if not len(history.failed) or not len(history.completed):
        return np.ones(len(points))
    region = working_region(space, history)
    return region.chance(points) / region.base_rate


def locate_failures(space: Space, history: History) -> Failures:
    """The zones in which runs fail. There are none if failures show no pattern."""
    points = space.snap(integration_points(space.dimension, 4096))
    excluded = working_region(space, history).margins(points) < 0
    zones = [_extents(space, points, beyond) for beyond in excluded.T if beyond.any()]
    return Failures(float(excluded.any(axis=1).mean()), zones)


def _extents(space: Space, points: Array, beyond: Mask) -> list[Extent]:
    """The factors that confine a zone most, at most three."""
    spans = [_span(law, unit) for law, unit in zip(space.laws, points[beyond].T, strict=True)]
    narrowest = sorted(range(space.dimension), key=lambda column: spans[column][0])[:3]
    return [Extent(column, spans[column][1]) for column in sorted(narrowest) if spans[column][0] < 0.8]


def _span(law: Law, unit: Array) -> tuple[float, Array]:
    """The probability of the range that holds nearly all of `unit`, and that range."""
    if not law.ordered:
        levels, weights = law.quadrature(1)
        held = np.equal.outer(unit, levels).mean(axis=0) > weights / 4
        return float(weights[held].sum()), levels[held]
    if law.periodic:
        middle = np.angle(np.exp(2j * np.pi * unit).mean()) / (2 * np.pi)
        ends = np.quantile((unit - middle + 0.5) % 1, [0.01, 0.99])
        return float(np.ptp(ends)), (ends + middle - 0.5) % 1
    ends = np.quantile(unit, [0.01, 0.99], method="nearest")
    edge = 0.03 + 0.5 / (law.levels or np.inf)
    ends = np.where(ends < [edge, 0], 0, np.where(ends > [1, 1 - edge], 1, ends))
    return float(np.ptp(ends)), ends
