"""A chaos from runs at any points: the choice of its degree, and of its terms when there are too many."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.chaos.descents import boosting, partial_least_squares
from fewruns_designs.chaos.expansion import Expansion
from fewruns_designs.chaos.lars import EXACT, lars
from fewruns_designs.chaos.solvers import Solution, least_squares, monte_carlo, principal_components, shrinkage
from fewruns_designs.inputs import Space
from fewruns_designs.plans.truncation import stack_terms, term_degrees, term_values, truncation

SOLVERS: dict[str, Callable[[Array, Array], Solution]] = {
    "lars": lars,
    "least_squares": least_squares,
    "pcr": principal_components,
    "monte_carlo": monte_carlo,
    "shrinkage": shrinkage,
    "pls": partial_least_squares,
    "boosting": boosting,
}
SPARSE = ("lars", "boosting")
DEGREES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20)
PATIENCE = 3
"""The search ends after this many degrees in a row that do not help. An odd or even response skips one."""
BLOCK = 3000
"""Terms are chosen on this many runs at most, so that the cost of more runs is linear."""
MOST_ENTRIES = 3e7
"""Of a sparse solver's matrix: with very many terms, they are chosen on fewer runs."""
SPARSE_Q_NORM = 0.75


class Fit(NamedTuple):
    expansion: Expansion
    residuals: Array
    """Leave-one-out, and so too small where the same runs chose the terms."""
    error: float
    degree: int


@dataclass(frozen=True)
class Regression:
    """A way to fit, which can be repeated on part of the runs. The runs are distinct and in random order."""

    space: Space
    solver: str
    degree: int | None
    q_norm: float | None

    def __call__(self, points: Array, values: Array) -> Fit:
        if len(values) < 3:
            return _mean_alone(values)
        size = min(len(values), BLOCK)
        if self.degree is None:
            fit = self._search(points[:size], values[:size])
        else:
            terms = truncation(self.space, self.degree, self.q_norm or 1)
            most = min(BLOCK, int(MOST_ENTRIES / len(terms))) if self.solver in SPARSE else max(BLOCK, 2 * len(terms))
            size = min(len(values), most)
            fit = self._solve(terms, self.degree, points[:size], values[:size])
        return fit if size == len(values) else self._in_blocks(fit, points, values)

    def _solve(self, terms: Positions, degree: int, points: Array, values: Array) -> Fit:
        design = term_values(self.space, terms, points)
        if self.solver == "lars":
            solution = lars(design, values, 1 / term_degrees(self.space, terms).sum(axis=1))
        elif self.solver == "least_squares" and len(terms) + 2 > len(values):
            solution = principal_components(design, values)
        else:
            solution = SOLVERS[self.solver](design, values)
        return Fit(Expansion(terms, solution.coefficients).pruned(), solution.residuals, solution.error, degree)

    def _search(self, points: Array, values: Array) -> Fit:
        best = self._solve(truncation(self.space, 1), 1, points, values)
        misses = 0
        for degree in DEGREES[1:]:
            if best.error <= EXACT or misses == PATIENCE:
                break
            fit = self._solve(self.terms(degree, len(values), best), degree, points, values)
            misses = 0 if fit.error < 0.9 * best.error else misses + 1
            best = fit if fit.error < best.error else best
        return best

    def terms(self, degree: int, runs: int, best: Fit) -> Positions:
        """The truncation at this degree. If it is too large, only the factors that matter most so far interact."""
        if self.solver in SPARSE:
            q_norm, most = self.q_norm or SPARSE_Q_NORM, min(500 + 10 * runs, 2000)
        else:
            q_norm, most = self.q_norm or 1, min(int(runs * (0.8 if self.solver == "least_squares" else 2)), 1000)
        limits = np.array([law.resolution for law in self.space.laws])
        ranks = np.argsort(-best.expansion.shares(self.space.dimension).total, kind="stable")
        kept = self.space.dimension
        while kept:
            leading = np.isin(np.arange(len(limits)), ranks[:kept])
            try:
                terms = truncation(self.space, degree, q_norm, limits=list(limits * leading), most=most)
            except OverflowError:
                kept = kept * 4 // 5
                continue
            main_effects = truncation(self.space, 3, q_norm=0.1, limits=list(min(degree, 3) * ~leading))
            return stack_terms([main_effects, terms])
        return truncation(self.space, 1)

    def _in_blocks(self, fit: Fit, points: Array, values: Array) -> Fit:
        """The mean of fits of the chosen terms to separate blocks of runs."""
        terms = fit.expansion.terms
        if not len(terms):
            return _mean_alone(values)
        solve = least_squares if self.solver in SPARSE else SOLVERS[self.solver]
        blocks = np.array_split(np.arange(len(values)), -(-len(values) // max(2 * BLOCK, 3 * len(terms))))
        parts, optimism = [], []
        for block in blocks:
            design = term_values(self.space, terms, points[block])
            coefficients, residuals, _ = solve(design, values[block])
            parts.append(coefficients)
            optimism.append(residuals - (values[block] - coefficients[0] - coefficients[1:] @ design))
        expansion = Expansion(terms, np.mean(parts, axis=0))
        residuals = values - expansion.at(self.space, points) + np.concatenate(optimism) / len(blocks)
        return Fit(expansion, residuals, float(np.mean(residuals**2)), fit.degree)


def _mean_alone(values: Array) -> Fit:
    residuals = (values - values.mean()) * len(values) / max(len(values) - 1, 1)
    return Fit(Expansion.constant(float(values.mean())), residuals, float(np.mean(residuals**2)), 0)
