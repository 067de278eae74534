"""Predictive Divergence Resampling: run where models fitted on resampled runs disagree.

Martinez, Gazut, Crestaux and Le Maître run at the point of greatest divergence, which is the `plain` rule. It drifts
to corners and tails, where the inputs seldom are. The `integrated` rule runs where the most divergence would be
removed, over the inputs' laws and weighted by its bearing on the indices.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.chaos import Chaos
from fewruns_designs.chaos.resampling import bootstraps, resampled
from fewruns_designs.gp import GaussianModel, GaussianProcess
from fewruns_designs.inputs import Space
from fewruns_designs.strategies.aliasing import CoefficientErrors
from fewruns_designs.strategies.batch import Criterion, select
from fewruns_designs.strategies.filling import filling_points
from fewruns_designs.strategies.gaussian import LargestVariance, VarianceReduction
from fewruns_designs.strategies.history import History
from fewruns_designs.strategies.targeted import influences

Measure = Callable[[Array], Array]
"""From the members' opinions, (members, things), to their divergence on each thing, as a variance."""
FEWEST_RUNS = 4
MOST_RUNS = 1000
"""A chaos' members are fitted on this many runs at most."""
PROCESS_MEMBERS = 48


def divergence_points(
    space: Space,
    history: History,
    models: Sequence[Chaos | GaussianModel],
    count: int,
    *,
    resampling: str = "bootstrap",
    divergence: str = "variance",
    rule: str = "integrated",
    rng: np.random.Generator,
    repeats: bool = False,
) -> Array:
    """Up to `count` points. There is one model for each output, and each is scored in shares of its own variance."""
    models = [model for model in models if len(model.values) - model.repeats[0] >= FEWEST_RUNS and np.ptp(model.values)]
    if not models:
        return filling_points(space, history, count, rng=rng)
    measure: Measure = entropy_power if divergence == "entropy" else lambda opinions: opinions.var(axis=0)
    bootstrap = resampling == "bootstrap"

    def criterion(model: Chaos | GaussianModel, candidates: Array) -> Criterion:
        if isinstance(model, Chaos):
            runs = model.runs.first(MOST_RUNS)
            committee = resampled(model.regression, runs, model.fit, bootstrap=bootstrap, rng=rng)
            if rule == "plain":
                return _greatest(committee.members.at(space, candidates) * runs.scale / model.values.std(), measure)
            return CoefficientErrors(model, runs, committee, measure, candidates)
        opinions = partial(process_opinions, model.leader, bootstrap=bootstrap, rng=rng)
        if rule == "plain":
            return _greatest(opinions(candidates) / model.values.std(), measure)
        targets, psi = influences(model)
        there, here = model.covariance(targets), model.covariance(candidates)
        expected = there.variance + there.noise + 1e-12 * model.values.var()
        # A few members are a noisy witness, so the error at a target is the geometric mean of theirs and the model's.
        scales = (measure(opinions(targets)) / expected + 1e-12) ** 0.25
        return VarianceReduction(here.variance, here.column, here.noise, there.of_sums(psi * scales, here))

    return select(
        space, history, count, lambda at: [criterion(model, at) for model in models], rng=rng, repeats=repeats
    )


def _greatest(opinions: Array, measure: Measure) -> Criterion:
    """A chosen point settles part of the members' quarrel, so that the rest of a batch goes to the others."""
    deviations = (opinions - opinions.mean(axis=0)) / np.sqrt(len(opinions))
    variance = opinions.var(axis=0)
    weights = measure(opinions) / (variance + 1e-300)
    return LargestVariance(variance, lambda index: deviations[:, index] @ deviations, variance.mean(), weights)


def process_opinions(model: GaussianProcess, points: Array, *, bootstrap: bool, rng: np.random.Generator) -> Array:
    """How each member's prediction differs from the model's, as (members, points), with no refit.

    Without the runs S, the weights α fall by K⁻¹[:, S]·(K⁻¹[S, S])⁻¹·α[S]. The warp is linearised, or one member far
    in its tail would decide alone.
    """
    posterior = model.posterior
    precision, weights = posterior.whitener.T @ posterior.whitener, posterior.weights
    precision += np.diag(1e-12 * precision.diagonal())
    if bootstrap:
        samples = bootstraps(len(weights), PROCESS_MEMBERS, rng)
        falls = np.array([np.linalg.solve(precision[out][:, out], weights[out]) @ precision[out] for out in samples])
    else:
        falls = precision * (weights / precision.diagonal())[:, None]
    prior = posterior.kernel(posterior.centres, points)
    return np.asarray(-falls @ prior * model.warp.slope(weights @ prior))


def entropy_power(opinions: Array) -> Array:
    """The variance of the normal law that has the members' entropy, which is estimated by Vasicek's spacings.

    Unlike their variance, it is small where all but a few members agree.
    """
    size = len(opinions)
    ranks, reach = np.arange(size), max(round(size**0.5), 1)
    above, below = np.minimum(ranks + reach, size - 1), np.maximum(ranks - reach, 0)
    ordered = np.sort(opinions, axis=0)
    spacings = (ordered[above] - ordered[below]) * (size / np.maximum(above - below, 1))[:, None]
    # Members that all drop a term tie, and one tie would make the entropy −∞.
    entropy = np.log(spacings + 0.1 * opinions.std(axis=0) + 1e-150).mean(axis=0)
    return np.asarray(np.exp(2 * entropy - 1) / (2 * np.pi))
