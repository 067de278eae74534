"""Run where a result would most lower the Gaussian process's variance, on average over the laws.

The point of largest variance would be a corner or the rim, and does worse than random points.
"""

from collections.abc import Sequence

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp import GaussianModel
from fewruns_designs.inputs import Space
from fewruns_designs.plans.sobol import integration_points
from fewruns_designs.strategies.batch import select
from fewruns_designs.strategies.gaussian import VarianceReduction
from fewruns_designs.strategies.history import History

TARGETS = 256


def variance_points(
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


def _criterion(model: GaussianModel, candidates: Array) -> VarianceReduction:
    covariance, targets = model.covariance(candidates), integration_points(model.space.dimension, TARGETS)
    cross = model.covariance(targets).of_sums(np.eye(TARGETS) / model.values.std(), covariance)
    return VarianceReduction(covariance.variance, covariance.column, covariance.noise, cross)
