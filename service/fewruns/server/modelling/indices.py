"""A study's Sobol' indices, as the API gives them."""

import numpy as np

from fewruns.schemas.analysis import GroupIndices, Index, Indices, OutputIndices, PairIndex, Status, StepIndices
from fewruns.server.modelling import warnings
from fewruns.server.modelling.study import Results, Study
from fewruns_designs.arrays import Array
from fewruns_designs.sensitivity.intervals import intervals
from fewruns_designs.series import Series, Steps
from fewruns_designs.strategies.categories import Category
from fewruns_designs.surrogate import Misfit, Surrogate

POOR_FIT = 0.2
"""A fit is poor if it may miss more than this share of the variance."""
MOST_PAIRS = 200
BLIND = ("coarse_grid", "untried_categories")
"""Runs that cannot see a kind of error prove nothing, however narrow their intervals."""


def indices_of(study: Study, *, warn: bool = True) -> Indices:
    shared = warnings.of_failures(study) if warn else []
    outputs = {}
    for results, model in study.models():
        output = _described(study, results, model) if model else _undefined(results)
        if warn:
            output.warnings = [*warnings.of_output(study, results, model, output), *shared]
        outputs[results.output.name] = output
    return Indices(runs=len(study.completed), outputs=outputs)


def is_converged(indices: Indices, tolerance: float) -> bool:
    """An output that is constant, or never reported, neither makes a campaign converged nor holds back the others."""
    outputs = [output for output in indices.outputs.values() if output.runs and output.status != "constant_output"]
    blind = any(warning.code in BLIND for output in indices.outputs.values() for warning in output.warnings)
    narrow = all(output.status == "ok" and (output.half_width or 0) <= tolerance for output in outputs)
    return bool(outputs) and narrow and not blind


def _undefined(results: Results) -> OutputIndices:
    output = OutputIndices(status=results.obstacle or "too_few_runs", runs=len(results.ids))
    if output.status == "constant_output":
        output.mean, output.variance = float(np.median(results.table, axis=0).mean()), 0.0
    return output


def _described(study: Study, results: Results, model: Surrogate) -> OutputIndices:
    space, names = study.space, study.space.names
    columns = {name: [column] for column, name in enumerate(names)} | space.columns
    groups = [sorted({c for member in members for c in columns[member]}) for members in study.spec.groups.values()]
    whole, steps = model.decompose_steps(groups) if isinstance(model, Series) else (model.decompose(groups), None)
    misfit = _doubted(study.thin(results), model.misfit, whole.variance)
    first, total, pairs, group_first, group_total = zip(
        whole.shares, *intervals(whole.shares, whole.variance, misfit), strict=True
    )
    left, right = np.triu_indices(len(names), 1)
    largest = np.argsort(-whole.shares.pairs[left, right], kind="stable")[:MOST_PAIRS]
    status: Status = "ok" if misfit.error < POOR_FIT * (whole.variance + misfit.error) else "poor_fit"
    return OutputIndices(
        status=status,
        runs=len(results.ids),
        mean=whole.mean,
        variance=whole.variance,
        q2=model.q2,
        noise_share=float(misfit.noise / max(misfit.noise + whole.variance, 1e-300)),
        first=_named(names, *first),
        total=_named(names, *total),
        second=[
            PairIndex(inputs=(names[i], names[j]), estimate=pairs[0][i, j], lower=pairs[1][i, j], upper=pairs[2][i, j])
            for i, j in zip(left[largest], right[largest], strict=True)
        ],
        groups={
            name: GroupIndices(first=closed, total=involved)
            for name, closed, involved in zip(study.spec.groups, _each(*group_first), _each(*group_total), strict=True)
        },
        steps=_steps(study, results, model, steps) if isinstance(model, Series) and steps else None,
    )


def _doubted(thin: list[Category], misfit: Misfit, variance: Array | float) -> Misfit:
    """Allow for categories with one result or none, as if each could shift the output by three standard deviations."""
    share = sum(category.probability for category in thin if category.wanted and category.results < 2)
    return misfit._replace(error=misfit.error + 9 * share * variance, truncated=True) if share else misfit


def _steps(study: Study, results: Results, model: Series, steps: Steps) -> list[StepIndices]:
    described = [StepIndices(at=at) for at in results.output.axis or ()]
    bounds = intervals(steps.shares, steps.variance, _doubted(study.thin(results), steps.misfit, steps.variance))
    names, (first, total, *_) = study.space.names, zip(steps.shares, *bounds, strict=True)
    for row, position in enumerate(np.flatnonzero(results.steps)):
        step = described[position]
        step.mean, step.variance = float(steps.mean[row]), float(steps.variance[row])
        if model.varying[row]:
            step.first, step.total = (_named(names, *(part[row] for part in kind)) for kind in (first, total))
    return described


def _each(estimate: Array, lower: Array, upper: Array) -> list[Index]:
    rows = zip(estimate.tolist(), lower.tolist(), upper.tolist(), strict=True)
    return [Index(estimate=middle, lower=low, upper=high) for middle, low, high in rows]


def _named(names: tuple[str, ...], *bounded: Array) -> dict[str, Index]:
    return dict(zip(names, _each(*bounded), strict=True))
