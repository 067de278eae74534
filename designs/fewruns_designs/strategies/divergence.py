"""Predictive Divergence Resampling: run where models fitted on resampled runs disagree.

Martinez, Gazut, Crestaux and Le Maître run at the point of greatest divergence, which is the `plain` rule. It drifts
to corners and tails, where the inputs seldom are. The `integrated` rule runs where the most divergence would be
removed over the inputs' laws: a run at c removes the share ρ²(x, c) of it at x, ρ being the errors' correlation.
"""

from collections.abc import Sequence

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.chaos import Chaos
from fewruns_designs.gp import GaussianProcess
from fewruns_designs.inputs import Space
from fewruns_designs.plans.sobol import sobol_points
from fewruns_designs.strategies.batch import Criterion, select
from fewruns_designs.strategies.committees import opinions
from fewruns_designs.strategies.gaussian import LargestVariance, VarianceReduction
from fewruns_designs.strategies.history import History

TARGETS = 1024
POWER = 1.0


def divergence_points(
    space: Space,
    history: History,
    models: Sequence[Chaos | GaussianProcess],
    count: int,
    *,
    resampling: str = "bootstrap",
    divergence: str = "variance",
    rule: str = "integrated",
    rng: np.random.Generator,
    repeats: bool = False,
) -> Array:
    """Up to `count` points. There is one model for each output, and divergences are shares of its variance."""
    targets = space.snap(sobol_points(space.dimension, TARGETS if rule == "integrated" else 0, rng=rng))
    at_targets, at_candidates = slice(len(targets)), slice(len(targets), None)

    def criterion(model: Chaos | GaussianProcess, candidates: Array) -> Criterion:
        found = opinions(model, np.vstack([targets, candidates]), bootstrap=resampling == "bootstrap", rng=rng)
        spread = entropy_power(found.predictions) if divergence == "entropy" else found.predictions.var(axis=0)
        weights = (spread + 1e-15) / (found.variance + found.noise)

        def column(index: int) -> Array:
            return found.covariance(at_candidates, slice(len(targets) + index, len(targets) + index + 1))[:, 0]

        if rule == "plain":
            return LargestVariance(
                found.variance, column, found.noise, (spread + 1e-15) / (found.variance + 1e-3 * found.noise)
            )
        cross = found.covariance(at_targets, at_candidates) * np.sqrt(weights[at_targets, None] ** POWER / TARGETS)
        return VarianceReduction(found.variance[at_candidates], column, found.noise, cross)

    return select(
        space, history, count, lambda at: [criterion(model, at) for model in models], rng=rng, repeats=repeats
    )


def entropy_power(predictions: Array) -> Array:
    """The variance of the normal law that has the members' entropy, by Vasicek's spacings, at each point.

    Unlike their variance, it is small where all but a few members agree.
    """
    size = len(predictions)
    ranks, reach = np.arange(size), max(round(size**0.5), 1)
    above, below = np.minimum(ranks + reach, size - 1), np.maximum(ranks - reach, 0)
    ordered = np.sort(predictions, axis=0)
    spacings = (ordered[above] - ordered[below]) * (size / np.maximum(above - below, 1))[:, None]
    # Members that chose the same terms can tie, and one tie would make the entropy −∞.
    entropy = np.log(spacings + 0.01 * predictions.std(axis=0) + 1e-150).mean(axis=0)
    return np.asarray(np.exp(2 * entropy) / (2 * np.pi * np.e))
