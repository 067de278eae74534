"""Which points a campaign runs: its initial design, then its strategy's."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from fewruns.errors import InvalidInput
from fewruns.schemas import limits, methods
from fewruns.schemas.analysis import InputSummary, SpecSummary
from fewruns.schemas.inputs import Input, LogNormal
from fewruns.schemas.spec import CampaignSpec
from fewruns.server.modelling.evidence import Evidence, Plan, lookahead
from fewruns.server.modelling.indices import indices_of, is_converged
from fewruns.server.modelling.study import Study, space_for
from fewruns_designs.arrays import Array
from fewruns_designs.chaos import check_chaos
from fewruns_designs.inputs import Space
from fewruns_designs.inputs.parsing import log_moments
from fewruns_designs.inputs.variables import Scalar
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.plans.optimal import check_optimal, optimal_points, optimal_size
from fewruns_designs.plans.smolyak import check_smolyak, smolyak_grid
from fewruns_designs.plans.sobol import sobol_points
from fewruns_designs.series import Series
from fewruns_designs.strategies.categories import with_categories
from fewruns_designs.strategies.divergence import divergence_points
from fewruns_designs.strategies.filling import filling_points
from fewruns_designs.strategies.repeats import repeated_point
from fewruns_designs.strategies.targeted import targeted_points
from fewruns_designs.strategies.variance import variance_points

__all__ = ["check", "initial_points", "lookahead", "propose"]

TOLERANCE = 0.02
RUNS_BEYOND_DESIGN = 1000
STEERING_MODELS = 6
"""With more outputs than this, they take turns to steer."""


def check(spec: CampaignSpec) -> SpecSummary:
    """Refuse what cannot be done, quickly, and fill in the defaults."""
    space, design, surrogate = space_for(spec), spec.initial_design, spec.surrogate
    try:
        size = _initial_size(spec, space)
        if isinstance(surrogate, methods.Chaos):
            level = design.level if isinstance(design, methods.SmolyakDesign) else None
            check_chaos(space, level=level, **surrogate.model_dump(exclude={"method"}))
        if isinstance(design, methods.OptimalDesign):
            check_optimal(space, size, design.degree)
    except ValueError as error:
        raise InvalidInput(str(error)) from None
    for cap, name in ((limits.RUNS, "the limit for a campaign"), (spec.budget, "the budget")):
        if cap is not None and size > cap:
            raise InvalidInput(f"the initial design would have {size:,} runs, and {name} is {cap:,}")
    return SpecSummary(
        initial_size=size,
        budget=min(size + RUNS_BEYOND_DESIGN, limits.RUNS) if spec.budget is None else spec.budget,
        tolerance=_tolerance(spec),
        inputs=[_summary(law, variable) for law, variable in zip(spec.inputs, space.variables, strict=True)],
    )


def _tolerance(spec: CampaignSpec) -> float | None:
    return TOLERANCE if spec.tolerance is None and spec.budget is None else spec.tolerance


def _initial_size(spec: CampaignSpec, space: Space) -> int:
    design = spec.initial_design
    if isinstance(design, methods.NoDesign):
        return 0
    if isinstance(design, methods.SmolyakDesign):
        return check_smolyak(space, design.level)
    size = design.size
    if isinstance(design, methods.OptimalDesign):
        usual = optimal_size(space, design.degree)
    elif isinstance(spec.strategy, methods.NoStrategy):
        usual = spec.budget or max(10 * space.dimension, 30)
    else:
        usual = max(int(np.clip(space.dimension + 6, 14, 20)), space.dimension)
    return int(min(size or min(usual, usual if spec.budget is None else spec.budget), space.size))


def _summary(law: Input, variable: object) -> InputSummary:
    summary = InputSummary(name=law.name, distribution=law.distribution)
    if isinstance(variable, Scalar) and variable.law.ordered:
        probabilities = (0.01, 0.05, 0.5, 0.95, 0.99)
        with np.errstate(all="ignore"):
            extremes = variable.law.quantile(np.array([0, *probabilities, 1]))
        if not np.isfinite(extremes).all() or extremes[2] == extremes[-3]:
            raise InvalidInput(f"{law.name!r}: this law is too wide or too narrow for floating-point numbers")
        summary.quantiles = dict(zip(map(str, probabilities), extremes[1:-1].tolist(), strict=True))
    if isinstance(law, LogNormal):
        summary.mu_log, summary.sigma_log = log_moments(
            **law.model_dump(exclude={"name", "distribution"}, exclude_none=True)
        )
    return summary


def initial_points(evidence: Evidence) -> list[dict[str, Any]]:
    """The initial design's points that are not yet among the runs."""
    study, design = Study(evidence), evidence.spec.initial_design
    space, size = study.space, _initial_size(study.spec, study.space)
    rng = np.random.default_rng([study.spec.seed, 0])
    if not size:
        return []
    if isinstance(design, methods.SmolyakDesign):
        points = smolyak_grid(space, design.level).points
    elif isinstance(design, methods.OptimalDesign):
        points = optimal_points(space, size, criterion=design.criterion, degree=design.degree, rng=rng)
    elif isinstance(design, methods.SobolDesign):
        points = space.snap(sobol_points(space.dimension, size, rng=rng))
    else:
        points = latin_points(space, size, rng=rng)
    points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    if len(points) < size:
        points = np.vstack(
            [points, filling_points(space, study.history._replace(pending=points), size - len(points), rng=rng)]
        )
    if len(taken := study.history.taken):
        points = points[KDTree(taken).query(points, distance_upper_bound=1e-8)[0] > 1e-8]
    return space.to_rows(points)


def propose(evidence: Evidence, count: int, batch: int) -> Plan:
    """Judge convergence, then choose `count` points. `batch` numbers the campaign's plans, and seeds this one."""
    study, tolerance = Study(evidence), _tolerance(evidence.spec)
    indices = None if tolerance is None else indices_of(study)
    converged = bool(indices and tolerance and is_converged(indices, tolerance))
    points = []
    if count and not isinstance(study.spec.strategy, methods.NoStrategy):
        chosen = _chosen(study, count, np.random.default_rng([study.spec.seed, 1, batch]))
        thin = [category for results in study.results for category in study.thin(results) if category.wanted]
        points = study.space.to_rows(with_categories(thin, study.history.pending, study.history.taken, chosen))
    return Plan(points, study.learned, converged, indices)


def _chosen(study: Study, count: int, rng: np.random.Generator) -> Array:
    space, history, strategy = study.space, study.history, study.spec.strategy
    models = [] if isinstance(strategy, methods.SpaceFilling) else _steering_models(study, rng)
    if not models:
        return filling_points(space, history, count, rng=rng)
    repeat = repeated_point(history, models)
    history, count = history._replace(pending=np.vstack([history.pending, repeat])), count - len(repeat)
    noisy = any(model.has_noisy_repeats for model in models)
    if isinstance(strategy, methods.Pdr):
        options = strategy.model_dump(exclude={"method", "model"})
        points = divergence_points(space, history, models, count, rng=rng, repeats=noisy, **options)
    else:
        choose = variance_points if isinstance(strategy, methods.GpVariance) else targeted_points
        points = choose(space, history, models, count, rng=rng, repeats=noisy)
    return np.vstack([points, repeat])


def _steering_models(study: Study, rng: np.random.Generator) -> list[Any]:
    """A model of each output, of the kind that the strategy needs: the campaign's own surrogate if that is one."""
    strategy, method = study.spec.strategy, study.spec.surrogate
    if isinstance(strategy, methods.Pdr) and strategy.model == "chaos":
        if not isinstance(method, methods.Chaos) or method.solver == "projection":
            method = methods.Chaos()
    elif isinstance(method, methods.Chaos):
        method = methods.SpectralGp()
    usable = [results for results in study.results if not results.obstacle]
    models = [study.model(usable[index], method) for index in sorted(rng.permutation(len(usable))[:STEERING_MODELS])]
    return [part for model in models for part in (model.leading if isinstance(model, Series) else [model])]
