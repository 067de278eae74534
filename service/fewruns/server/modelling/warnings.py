"""What a user should know before trusting the indices, in plain words."""

from collections.abc import Iterator

import numpy as np

from fewruns.schemas.analysis import Notice, OutputIndices
from fewruns.server.modelling.study import Results, Study
from fewruns_designs.inputs import Space
from fewruns_designs.sensitivity.checks import outlying_run, strongest_correlation, uncovered_shares
from fewruns_designs.strategies.categories import Category
from fewruns_designs.strategies.failures import Extent, locate_failures
from fewruns_designs.surrogate import Surrogate


def of_output(study: Study, results: Results, model: Surrogate | None, output: OutputIndices) -> list[Notice]:
    found = [*_of_status(results, output), *_of_runs(study, results, model), *(model.caveats if model else ())]
    return [Notice(code=code, message=message) for code, message in found]


def _of_status(results: Results, output: OutputIndices) -> Iterator[tuple[str, str]]:
    match output.status:
        case "too_few_runs":
            yield output.status, f"Indices need at least {results.fewest} results, and there are {output.runs}."
        case "constant_output":
            yield (
                output.status,
                "Every result is the same, so there is no variance to share out. "
                "Check that the simulator reads its inputs.",
            )
        case "poor_fit":
            yield (
                output.status,
                f"The surrogate does not describe this output well (Q² {output.q2:.2f}). "
                "Read the intervals rather than the estimates, and add runs or choose a more flexible surrogate.",
            )


def _of_runs(study: Study, results: Results, model: Surrogate | None) -> Iterator[tuple[str, str]]:
    space, names = study.space, study.space.names
    if missing := len(study.completed) - len(results.ids):
        yield (
            "missing_outputs",
            f"{missing} of {len(study.completed)} completed runs are left out, because their "
            + (
                "series has a gap that cannot be filled."
                if results.output.axis
                else "value is absent or beyond ±1e140."
            ),
        )
    if len(results.ids) and (dropped := int(np.sum(~results.steps))):
        yield "missing_steps", f"Most runs lack {dropped} of the steps, so the indices describe only the others."
    thin = study.thin(results)
    if untried := [category for category in thin if category.wanted]:
        yield "untried_categories", f"There are too few results to know the effect of {_categories(space, untried)}."
    if barren := [category for category in thin if not category.results and not category.wanted]:
        yield (
            "poor_coverage",
            f"No run with {_categories(space, barren)} gave a result. The indices take it to be like the others.",
        )
    if model is None:
        return
    if (row := outlying_run(model)) is not None:
        yield (
            "outlying_run",
            f"Run {results.ids[row]} gave {model.values[row]:.6g}, far from what the other runs suggest, and weighs "
            "heavily on the indices. If it is a mistake, correct or exclude it.",
        )
    if uncovered := uncovered_shares(space, results.points):
        listed = ", ".join(f"{share:.0%} of {names[column]}" for column, share in list(uncovered.items())[:5])
        yield (
            "poor_coverage",
            f"The results leave parts of the declared laws unexplored: {listed}. "
            "The indices cover the whole laws, so they rest on extrapolation there.",
        )
    if correlated := strongest_correlation(space, results.points):
        first, second, correlation = correlated
        yield (
            "correlated_inputs",
            f"{names[first]} and {names[second]} are correlated in these runs ({correlation:+.2f}). "
            "The indices describe the declared laws, in which the inputs are independent.",
        )


def _categories(space: Space, categories: list[Category]) -> str:
    labels = (space.laws[it.column].to_values(np.array([it.unit]))[0] for it in categories)
    named = [f"{space.names[it.column]} = {label}" for it, label in zip(categories[:5], labels, strict=False)]
    return ", ".join(named) + ", ..." * (len(categories) > 5)


def of_failures(study: Study) -> list[Notice]:
    history = study.history
    if not len(history.failed):
        return []
    count = f"{len(history.failed)} of {len(history.failed) + len(history.completed)} runs failed"
    failures = locate_failures(study.space, history) if len(history.completed) else None
    if not failures or not failures.zones:
        return [Notice(code="failed_runs", message=f"{count}, with no pattern so far. The indices use the others.")]
    places = [" and ".join(_place(study.space, extent) for extent in zone) for zone in failures.zones if zone]
    where = "where " + ", or where ".join(places) if places else "in a region that depends on several inputs at once"
    message = (
        f"{count}, {where}. That holds about {failures.probability:.0%} of the inputs' probability. "
        "Proposals avoid it, and the indices rest on extrapolation there."
    )
    return [Notice(code="clustered_failures", message=message)]


def _place(space: Space, extent: Extent) -> str:
    name, law = space.names[extent.column], space.laws[extent.column]
    if not law.ordered:
        return f"{name} is " + " or ".join(map(str, law.to_values(extent.unit)))
    # Enough digits to tell apart values of a narrow law far from zero.
    quartiles = law.quantile(np.array([0.25, 0.75]))
    digits = 2 + int(np.ceil(np.log10(1 + np.abs(quartiles).max() / (np.ptp(quartiles) or 1))))
    low, high = (f"{value:.{digits}g}" for value in law.to_values(extent.unit))
    if law.periodic or 0 < extent.unit[0] <= extent.unit[1] < 1:
        return f"{name} is between {low} and {high}"
    return f"{name} ≥ {low}" if extent.unit[1] == 1 else f"{name} ≤ {high}"
