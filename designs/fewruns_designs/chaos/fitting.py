"""From a campaign's choices and its runs to a fitted chaos."""

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.chaos.expansion import Expansion
from fewruns_designs.chaos.model import Chaos
from fewruns_designs.chaos.projection import UNSEEN, project, runs_at_nodes, unseen_error
from fewruns_designs.chaos.regression import SOLVERS, SPARSE, Fit, Regression
from fewruns_designs.chaos.resampling import bootstraps, committee
from fewruns_designs.chaos.runs import Runs
from fewruns_designs.inputs import Space
from fewruns_designs.plans.smolyak import Grid, smolyak_grid
from fewruns_designs.plans.truncation import count_terms, spelled, term_degrees

MOST_TERMS = 50_000
MOST_DENSE_TERMS = 3_500
BAGS = 21
MANY_RUNS = 1500
"""With more runs, choosing terms hardly flatters the leave-one-out error, and refits are not worth their time."""
Caveats = tuple[tuple[str, str], ...]
POOR = 0.05
"""A fixed degree is too low if it leaves this share of the variance unexplained."""


def check_chaos(
    space: Space,
    *,
    solver: str = "lars",
    degree: int | None = None,
    q_norm: float | None = None,
    level: int | None = None,
    bagging: str | None = None,
) -> None:
    """Raise ValueError, with the reason, for choices that cannot be fitted."""
    if solver == "projection":
        if level is None:
            raise ValueError("The projection solver needs a Smolyak design.")
        if bagging:
            raise ValueError("Projection needs every node of its grid, so it cannot be bagged. Choose another solver.")
        if degree and degree > level:
            raise ValueError(
                f"A Smolyak grid of level {level} projects a chaos of degree {level} at most, not {degree}."
            )
        degree = degree or level
    elif solver not in SOLVERS:
        raise ValueError(f"There is no solver {solver!r}. Choose among projection, {', '.join(SOLVERS)}.")
    most = MOST_TERMS if solver in (*SPARSE, "projection") else MOST_DENSE_TERMS
    if degree and (count := count_terms(space, degree, q_norm or 1)) > most:
        raise ValueError(
            f"A chaos of degree {degree} in {space.dimension} inputs would have {spelled(count)} terms, and "
            f"the {solver} solver allows {most:,}. Lower the degree or q_norm, or leave the degree out."
        )


def fit_chaos(
    space: Space,
    points: Array,
    values: Array,
    *,
    solver: str = "lars",
    degree: int | None = None,
    q_norm: float | None = None,
    bagging: str | None = None,
    level: int | None = None,
    rng: np.random.Generator,
) -> Chaos:
    """Without `degree`, leave-one-out error chooses it; for `projection` it is `level`, that of the Smolyak grid."""
    check_chaos(space, solver=solver, degree=degree, q_norm=q_norm, level=level, bagging=bagging)
    runs = Runs.of(space, points, values, rng)
    size = len(runs.values)
    regression = Regression(space, "lars" if solver == "projection" else solver, degree, q_norm)
    caveats: Caveats = ()
    if solver == "projection" and level is not None:
        grid = smolyak_grid(space, level)
        rows = runs_at_nodes(space, grid, runs.points)
        if not (missing := np.count_nonzero(rows < 0)):
            fit = project(space, grid, runs, rows, degree or level, q_norm or 1)
            caveats = _too_low(fit, runs, "degree" if degree and degree < level else "Smolyak level")
            fit = fit._replace(error=max(fit.error, unseen_error(space, fit, level)))
            return Chaos(space, points, values, runs, fit, regression, True, caveats + _of_grid(grid, level, runs))
        message = f"{missing} of the grid's {len(rows)} nodes have no result, so sparse regression replaces projection."
        caveats += (("projection_fallback", message),)
    bagged = bool(bagging) and size >= 3
    fit = _bagged(regression, runs, bagging == "median", rng) if bagged else regression(runs.points, runs.values)
    if degree:
        count = count_terms(space, degree, q_norm or 1)
        if size > 2 * count:
            caveats += _too_low(fit, runs, "degree")
        elif solver == "least_squares" and size <= count:
            message = f"{size} runs are too few for {count:,.0f} terms, so only their principal components are fitted."
            caveats += (("too_many_terms", message),)
    validated = bagged or not 3 <= size <= MANY_RUNS
    return Chaos(space, points, values, runs, fit, regression, validated, caveats)


def _bagged(regression: Regression, runs: Runs, median: bool, rng: np.random.Generator) -> Fit:
    """The median is of each coefficient, so that the model is still a chaos with exact indices."""
    size = len(runs.values)
    bags = committee(regression, runs, bootstraps(size, BAGS if size <= MANY_RUNS else 3, rng))
    terms, coefficients = bags.members
    expansion = Expansion(terms, (np.median if median else np.mean)(coefficients, axis=0)).pruned()
    residuals = runs.values - bags.held_out(regression, runs, median=median)
    degree = regression.degree or int(term_degrees(regression.space, expansion.terms).sum(axis=1).max(initial=0))
    return Fit(expansion, residuals, float(np.mean(residuals**2)), degree)


def _too_low(fit: Fit, runs: Runs, setting: str) -> Caveats:
    if fit.degree and fit.error - runs.noise <= POOR * np.var(runs.values):
        return ()
    message = f"Degree {fit.degree} is too low to describe this output, unless it is noisy. Raise the {setting}."
    return (("degree_too_low", message),)


def _of_grid(grid: Grid, level: int, runs: Runs) -> Caveats:
    caveats: Caveats = ()
    if level in UNSEEN:
        message = f"Level {level} tries about three values of each input, so a cubic effect would pass unseen."
        caveats += (("coarse_grid", message),)
    if others := len(runs.values) - len(grid.points):
        message = f"{others} runs are off the grid, so they only check the projection. Regression would fit them."
        caveats += (("runs_off_grid", message),)
    return caveats
