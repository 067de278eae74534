"""What the output does along one factor, or two, on average over the others."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Law
from fewruns_designs.plans.sobol import integration_points
from fewruns_designs.surrogate import Surrogate

CURVE, SURFACE = 25, 15
AVERAGED = 128


class Curve(NamedTuple):
    unit: Array
    effect: Array
    """E[y | x_i] − E[y]"""
    half_width: Array


class Surface(NamedTuple):
    across: Array
    up: Array
    effect: Array
    """The interaction alone, with both main effects taken out, as (len(up), len(across))."""


def grid(law: Law, size: int) -> Array:
    """Probabilities at which to draw a factor: its levels, or values evenly spaced over all but its far tails."""
    if not law.ordered:
        return law.quadrature(1)[0]
    if law.periodic:
        return np.arange(2 * size - 2) / (2 * size - 2)
    ends = law.quantile(np.array([0.0, 1.0] if law.bounded else [0.005, 0.995]))
    spread = np.geomspace if ends[0] > 0 and ends[1] > 100 * ends[0] else np.linspace
    return np.unique(law.snap(law.to_unit(spread(ends[0], ends[1], size))))


def main_effects(model: Surrogate) -> list[Curve]:
    space = model.space
    grids = [grid(law, CURVE) for law in space.laws]
    longest = max(map(len, grids))
    base = np.tile(integration_points(space.dimension, AVERAGED), (longest, 1))
    levels = np.repeat(np.column_stack([np.resize(unit, longest) for unit in grids]), AVERAGED, axis=0)
    # Off zero, or a disk's centre, which has no angle, would erase the angle's own curve in those rows.
    means = model.swapped(base, np.maximum(levels, 1e-12), [[column] for column in range(space.dimension)])
    means = means.reshape(space.dimension, longest, AVERAGED).mean(axis=2)
    curves = []
    for law, unit, mean, runs in zip(space.laws, grids, means, model.points.T, strict=True):
        effect = mean[: len(unit)] - _weights(law, unit) @ mean[: len(unit)]
        # The band is the scatter of a local mean of the surrogate's misses, over the runs near each level.
        gaps = np.abs(unit[:, None] - runs)
        gaps = np.minimum(gaps, 1 - gaps) if law.periodic else gaps if law.ordered else gaps > 0
        nearby = np.exp(-((gaps / 0.1) ** 2)).sum(axis=1)
        variance = (2 * model.error_variance + model.noise_variance) / (0.25 + nearby)
        curves.append(Curve(unit, effect, 1.96 * np.sqrt(variance)))
    return curves


def interaction(model: Surrogate, across: int, up: int) -> Surface:
    laws = model.space.laws
    xs, ys = grid(laws[across], SURFACE), grid(laws[up], SURFACE)
    points = np.tile(integration_points(len(laws), AVERAGED // 4), (len(ys), len(xs), 1, 1))
    points[..., across], points[..., up] = xs[None, :, None], ys[:, None, None]
    effect = model.mean(points.reshape(-1, len(laws))).reshape(points.shape[:3]).mean(axis=2)
    effect -= _weights(laws[up], ys) @ effect
    return Surface(xs, ys, effect - (effect @ _weights(laws[across], xs))[:, None])


def _weights(law: Law, unit: Array) -> Array:
    """The probability that each point of a grid stands for."""
    if not law.ordered:
        return law.quadrature(1)[1]
    return np.full(len(unit), 1 / len(unit)) if law.periodic else np.diff(np.r_[0, (unit[1:] + unit[:-1]) / 2, 1])
