"""Aim at the indices: choose the run that most reduces their posterior variance.

To first order an index moves by E[ψ(x)·δf(x)]. With f centred, V its variance, f_i a main effect and E_i the mean over
factor i, a first-order index has ψ = 2·(f_i − S_i·f)/V, and a total has ψ = 2·(f − E_i f − T_i·f)/V.
"""

from collections.abc import Sequence

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp import GaussianModel
from fewruns_designs.inputs import Space
from fewruns_designs.sensitivity.trend import paired_points
from fewruns_designs.strategies.batch import select
from fewruns_designs.strategies.gaussian import VarianceReduction
from fewruns_designs.strategies.history import History

HALF = 512
SWAPS = 3


def targeted_points(
    space: Space,
    history: History,
    models: Sequence[GaussianModel],
    count: int,
    *,
    rng: np.random.Generator,
    repeats: bool = False,
) -> Array:
    return select(
        space, history, count, lambda points: [_criterion(model, points) for model in models], rng=rng, repeats=repeats
    )


def influences(model: GaussianModel) -> tuple[Array, Array]:
    """Integration points, and ψ/2 times their weights for every first-order and total index, as (indices, points)."""
    space = model.space
    paired = paired_points(space, HALF)
    points = paired.both
    values = model.mean(points)
    mean, coefficients = paired.regress(values[:, None])
    centred = values - mean
    effects = np.array([basis @ part[:, 0] for basis, part in zip(paired.bases, coefficients, strict=True)])
    singles = [[column] for column in range(space.dimension)]
    # f − E_i f is the main effect, and what the remainder loses when factor i is drawn again.
    involved = np.zeros_like(effects)
    for swap in range(SWAPS):
        # Partners come from the other set's plain Sobol' points, which need no weights.
        partners = np.arange(len(points) // 2) % HALF ^ swap
        order = np.r_[partners + len(partners), partners]
        involved += values - model.swapped(points, points[order], singles) + effects[:, order]
    parts = np.vstack([effects, involved / SWAPS])
    weights = paired.weights / max(float(paired.weights @ centred**2), 1e-300)
    return points, (parts - np.outer(parts @ (weights * centred), centred)) * weights


def _criterion(model: GaussianModel, candidates: Array) -> VarianceReduction:
    points, psi = influences(model)
    covariance = model.covariance(candidates)
    cross = model.covariance(points).of_sums(psi, covariance)
    return VarianceReduction(covariance.variance, covariance.column, covariance.noise, cross)
