"""Run where the Gaussian process is least sure."""

from collections.abc import Sequence

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp import GaussianProcess
from fewruns_designs.inputs import Space
from fewruns_designs.strategies.batch import select
from fewruns_designs.strategies.gaussian import LargestVariance
from fewruns_designs.strategies.history import History


def variance_points(
    space: Space,
    history: History,
    models: Sequence[GaussianProcess],
    count: int,
    *,
    rng: np.random.Generator,
    repeats: bool = False,
) -> Array:
    return select(
        space, history, count, lambda points: [_criterion(model, points) for model in models], rng=rng, repeats=repeats
    )


def _criterion(model: GaussianProcess, candidates: Array) -> LargestVariance:
    posterior, kernel = model.posterior, model.posterior.kernel
    explained = posterior.explained(candidates)
    variance = kernel.diagonal(candidates) - (explained**2).sum(axis=1)

    def column(index: int) -> Array:
        return np.asarray(kernel(candidates[[index]], candidates)[0] - explained @ explained[index])

    return LargestVariance(variance, column, posterior.noise)
