"""Indices of any surrogate, by pick-and-freeze on Sobol' points.

The additive trend is taken out first and accounted for exactly, so that only the remainder r is sampled. With Δ_u^A the
change in r when a point of A takes the factors u from its partner in B, and Δ_u^B the converse:

    total of u = E[(Δ_u^A)²]/2       closed variance of u = −E[Δ_u^A·Δ_u^B]/2       pair i, j = E[Δ_i^A·Δ_j^B]
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.sensitivity.trend import paired_points
from fewruns_designs.shares import Decomposition, Shares
from fewruns_designs.surrogate import Subsets, Surrogate

FEWEST, MANY = 2**9, 2**14
ACCURACY, LEAST_ACCURACY = 0.0013, 0.003
"""The sampling error aimed at, unless the surrogate's own dwarfs it; and the aim once there are MANY points."""
CHEAP_WORK, MOST_WORK = 2**20, 2**27
"""In points × factors × runs: what is not worth saving, and the cap."""
MOST_VALUES = 2**19
"""The cap on points × factors, beyond MANY points, for memory's sake."""


class Sampling(NamedTuple):
    size: int
    error: float


class Covariances(NamedTuple):
    """Partial covariances among the outputs of several models. Subsets are the single factors, then the groups."""

    mean: Array
    whole: Array
    """(models, models)"""
    closed: Array
    """(subsets, models, models)"""
    total: Array
    pairs: Array
    """(factors, factors), for the models together, under the given metric."""


def sampled_covariances(
    models: Sequence[Surrogate], groups: Subsets, size: int, metric: Array | None = None
) -> Covariances:
    space = models[0].space
    dimension, paired = space.dimension, paired_points(space, size)
    subsets = [*([column] for column in range(dimension)), *groups]
    sides = [
        np.stack([model.swapped(base, other, [(), *subsets]) for model in models], axis=-1)
        for base, other in (paired.sets, paired.sets[::-1])
    ]
    values = np.vstack([side[0] for side in sides])
    mean, coefficients = paired.regress(values)
    effects = np.array([basis @ part for basis, part in zip(paired.bases, coefficients, strict=True)])
    exact = np.array([part.T @ part for part in coefficients])
    remainder = values - mean - effects.sum(axis=0)

    at_a, at_b = np.split(effects, 2, axis=1)
    moved = np.array([(at_b[subset] - at_a[subset]).sum(axis=0) for subset in map(list, subsets)])
    roots = np.sqrt(paired.pair_weights)[:, None]
    from_a, from_b = roots * (sides[0][1:] - sides[0][0] - moved), roots * (sides[1][1:] - sides[1][0] + moved)
    trend = np.array([exact[list(subset)].sum(axis=0) for subset in subsets])
    weighed = from_b if metric is None else from_b @ metric
    flat_a, flat_b = (change[:dimension].reshape(dimension, -1) for change in (from_a, weighed))
    pairs = flat_a @ flat_b.T
    return Covariances(
        mean,
        exact.sum(axis=0) + remainder.T * paired.weights @ remainder,
        trend - from_a.mT @ from_b / 2,
        trend + (from_a.mT @ from_a + from_b.mT @ from_b) / 4,
        (pairs + pairs.T) / 2 * (1 - np.eye(dimension)),
    )


def shares_of(variance: Array, closed: Array, total: Array, pairs: Array, dimension: int) -> Shares:
    """Shares from partial variances, whose last axis is the single factors, then the groups."""
    scale = np.maximum(variance, 1e-300)[..., None]
    closed, total = closed / scale, total / scale
    first, groups = np.s_[..., :dimension], np.s_[..., dimension:]
    return Shares(closed[first], total[first], pairs / scale[..., None], closed[groups], total[groups]).consistent()


def sampled_decomposition(model: Surrogate, groups: Subsets, size: int) -> Decomposition:
    parts = sampled_covariances([model], groups, size)
    variance = parts.whole[0, 0]
    shares = shares_of(variance, parts.closed[:, 0, 0], parts.total[:, 0, 0], parts.pairs, model.space.dimension)
    return Decomposition(float(parts.mean[0]), float(variance), shares)


def plan_sampling(models: Sequence[Surrogate], weights: Array | float = 1.0) -> Sampling:
    """Judge from a pilot how many points are needed: few for a small remainder, and many for a heavy-tailed one.

    With several models, `weights` are their shares of the variance that matters.
    """
    space, runs = models[0].space, len(models[0].values)
    fewest = max(FEWEST, 1 << (16 * space.dimension).bit_length())
    paired = paired_points(space, fewest)
    values = np.column_stack([model.mean(paired.both) for model in models])
    mean, coefficients = paired.regress(values)
    variances = paired.weights @ (values - mean) ** 2 + 1e-300
    centred = (values - mean) / np.sqrt(variances)
    remainder = centred - paired.design[:, 1:] @ np.vstack(coefficients) / np.sqrt(variances)
    # On the scorecard's own functions, the largest error of an index is about roughness / size^(2/3).
    moments = 2 * fewest * paired.weights**2 @ (remainder**2 * (remainder**2 + centred**2))
    roughness = float(np.sum(weights * np.sqrt(moments)))
    missed = np.sum(weights * np.array([model.error_variance for model in models]) / variances)
    accuracy = max(ACCURACY, 0.1 * np.sqrt(min(missed, 1) / runs))
    work = space.dimension * min(runs, 1000) * len(models)
    wanted = max((roughness / accuracy) ** 1.5, min((roughness / ACCURACY) ** 1.5, CHEAP_WORK / work))
    most = max(MANY, min((roughness / LEAST_ACCURACY) ** 1.5, MOST_VALUES / space.dimension))
    wanted = min(wanted, most, MOST_WORK / work)
    size = max(fewest, 1 << round(np.log2(wanted + 1)))
    return Sampling(size, roughness / size ** (2 / 3))
