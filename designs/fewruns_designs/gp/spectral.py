"""The default surrogate: a few Gaussian processes on the inputs' orthonormal bases, averaged by their evidence.

| Candidate | Kernel                                                | Suits                                |
|-----------|-------------------------------------------------------|--------------------------------------|
| ridge     | Matérn, in a metric with one learned direction        | kinks, resonances                    |
| smooth    | a linear trend, and Cauchy in such a metric           | power laws, oblique ridges, peaks    |
| spectral  | a sum and a product of each input's learned spectrum  | wavy effects, sparse interactions    |
| mixed     | that sum, and Matérn in such a metric                 | rough main effects beside a ridge    |
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from fewruns_designs.arrays import Array, Positions, frozen
from fewruns_designs.gp.blend import Blend
from fewruns_designs.gp.features import encoder_of
from fewruns_designs.gp.kernel import Term
from fewruns_designs.gp.likelihood import Likelihood, Trial
from fewruns_designs.gp.metric import Cauchy, Matern, Metric
from fewruns_designs.gp.plateau import Plateau, find_edge
from fewruns_designs.gp.process import GaussianModel, GaussianProcess, Memory
from fewruns_designs.gp.spectrum import Additive, Product, Slopes, Spectrum
from fewruns_designs.inputs import Space
from fewruns_designs.surrogate import varies

SEARCH_RUNS, LEARNING_RUNS = 100, 300
"""Candidates are sought on this many runs, and the best refined on this many. Conditioning uses every run."""
GOOD_ENOUGH = 5e-5
"""A candidate that misses less than this share of the variance ends the search."""
HOPELESS = 25
"""A ridge that costs this much more than the spectral candidate is not worth mixing with main effects."""
TEMPERATURE = 5.0
"""Evidence is trusted this many times less than its face value, since no candidate is the true model."""
MOST_MEMBERS = 3


def fit_spectral(
    space: Space, points: Array, values: Array, *, memory: Memory | None = None, plain: bool = False
) -> GaussianModel:
    """`memory` is an earlier fit's. `plain` is for a series' components: the spectral candidate alone, unwarped."""
    if not plain and (edge := find_edge(space, points, values)):
        live = points[edge.live], values[edge.live]
        return Plateau(points, values, edge, fit_spectral(space, *live, memory=memory, plain=not varies(live[1])))

    points, order = frozen(points), _learning_order(points, values)
    few, more = (order[: max(size, 5 * space.dimension)] for size in (SEARCH_RUNS, LEARNING_RUNS))
    memory, trials = memory or {}, {}
    # Leave-one-out says nothing of a tail beyond the runs, where a trend or a polynomial carries over best.
    has_tails = bool(encoder_of(space).skewed) or any(law.has_tail for law in space.laws)
    for name, trial in _search(space, frozen(points[few]), values[few], memory if len(few) == len(more) else {}, plain):
        trials[name] = trial
        if trial.miss < GOOD_ENOUGH and (name == "spectral" or not has_tails):
            break
    if len(more) > len(few):
        trials = _refined(trials, frozen(points[more]), values[more], memory)

    learned = {name: trial.theta.round(4).tolist() for name, trial in trials.items()}
    ranked = sorted(trials.values(), key=lambda trial: trial.penalised_cost)[:MOST_MEMBERS]
    weights = np.exp([(ranked[0].penalised_cost - trial.penalised_cost) / TEMPERATURE for trial in ranked])
    members = [
        GaussianProcess(space, points, values, trial.kernel, trial.noise, trial.theta[-1], learned, trial.freedom)
        for trial in ranked[: int(np.sum(weights > 0.1))]
    ]
    return Blend(members, weights[: len(members)]) if len(members) > 1 else members[0]


def _learning_order(points: Array, values: Array) -> Positions:
    """Runs in an order that depends on their values alone, less exact copies, which would teach that noise is zero."""
    distinct = np.unique(np.column_stack([values, points]), axis=0, return_index=True)[1]
    return np.random.default_rng(0).permutation(distinct)


@lru_cache(maxsize=4)
def _terms(space: Space) -> dict[str, list[Term[Any]]]:
    encoder = encoder_of(space)
    free_degrees = 8 if space.dimension <= 12 else 4 if space.dimension <= 24 else 0
    additive, ridge = Additive(Spectrum(encoder, free_degrees)), Metric(encoder, Matern, 1)
    return {
        "ridge": [ridge],
        "smooth": [Additive(Slopes(encoder)), Metric(encoder, Cauchy, 1)],
        "spectral": [additive, Product(encoder, free_degrees // 2)],
        "mixed": [additive, ridge],
    }


def _search(space: Space, points: Array, values: Array, memory: Memory, plain: bool) -> Iterator[tuple[str, Trial]]:
    """Each candidate, the cheapest first, from a fresh start and from its remembered parameters."""
    encoder, terms = encoder_of(space), _terms(space)

    def learned(name: str, tail: Array | None = None) -> tuple[str, Trial]:
        """`tail` starts the last parameters: the metric's, the noise and the bend."""
        likelihood = Likelihood(encoder, terms[name], points, values, warped=not plain)
        start = likelihood.prior.start.copy()
        if tail is not None:
            start[: space.dimension] -= 2  # The main effects start small, as the metric explains them already.
            start[-len(tail) :] = tail
        starts = [start, *_remembered(likelihood, memory, name)]
        return name, min(map(likelihood.maximise, starts), key=lambda trial: trial.cost)

    if plain:
        yield learned("spectral")
        return
    metric = Metric(encoder, Matern, 0)
    likelihood = Likelihood(encoder, [metric], points, values, warped=True)
    axial = likelihood.maximise(likelihood.prior.start)
    direction = metric.promising_direction(axial.kernel.theta, likelihood.encoded, axial.w)
    name, ridge = learned("ridge", np.r_[axial.kernel.theta, direction, axial.theta[-2:]])
    yield name, ridge
    yield learned("smooth", ridge.theta)
    name, spectral = learned("spectral")
    yield name, spectral
    if ridge.penalised_cost < spectral.penalised_cost + HOPELESS:
        yield learned("mixed", ridge.theta)


def _refined(trials: dict[str, Trial], points: Array, values: Array, memory: Memory) -> dict[str, Trial]:
    """The two candidates that carry over best to more runs, fitted to those."""
    starts = {}
    for name, trial in trials.items():
        likelihood = trial.likelihood.on(points, values)
        options = (Trial(likelihood, theta) for theta in [trial.theta, *_remembered(likelihood, memory, name)])
        starts[name] = min(options, key=lambda option: option.cost)
    best = sorted(starts, key=lambda name: starts[name].cost)[:2]
    if np.isfinite(starts[best[0]].cost) and starts[best[0]].miss < GOOD_ENOUGH:
        return {best[0]: starts[best[0]]}
    return {name: starts[name].likelihood.maximise(starts[name].theta, steps=12) for name in best}


def _remembered(likelihood: Likelihood, memory: Memory, name: str) -> list[Array]:
    """Nothing if the parameters were stored for another form of the kernel."""
    return [np.array(memory[name])] if len(memory.get(name, ())) == len(likelihood.prior.start) else []
