"""A fitted polynomial chaos."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.chaos.expansion import Expansion, aligned
from fewruns_designs.chaos.regression import Fit, Regression
from fewruns_designs.chaos.resampling import committee, folds
from fewruns_designs.chaos.runs import Runs
from fewruns_designs.inputs import Space
from fewruns_designs.plans.truncation import STRIDE
from fewruns_designs.shares import Decomposition
from fewruns_designs.surrogate import Misfit, Prediction, Subsets, Surrogate


class Validation(NamedTuple):
    """In the standard units of `Runs`."""

    residuals: Array
    error: float
    deviations: Expansion
    """How refits differ from the fit, one in each row."""

    @property
    def spread(self) -> float:
        """Their mean square over the laws."""
        return float(np.mean(np.sum(self.deviations.coefficients**2, axis=1)))


@dataclass(eq=False, repr=False)
class Chaos(Surrogate):
    space: Space
    points: Array
    values: Array
    runs: Runs
    fit: Fit
    regression: Regression
    """How to fit part of the runs in the same way."""
    validated: bool
    """Whether the fit's own residuals are honest already."""
    caveats: tuple[tuple[str, str], ...] = ()

    @property
    def noise_variance(self) -> float:
        return self.runs.noise * self.runs.scale**2

    @property
    def degree(self) -> int:
        return self.fit.degree

    @property
    def misfit(self) -> Misfit:
        return super().misfit._replace(
            truncated=any(code in ("degree_too_low", "coarse_grid") for code, _ in self.caveats)
        )

    def terms(self) -> list[tuple[dict[str, int], float]]:
        """The constant, then each term by falling size, as the number of each factor's function, and the coefficient.

        A polynomial's number is its degree. An angle's are 2k − 1 for cos kθ and 2k for sin kθ.
        """
        terms, coefficients = self.fit.expansion.terms.tolist(), self.fit.expansion.coefficients * self.runs.scale
        named = [{self.space.names[code // STRIDE]: code % STRIDE for code in term if code} for term in terms]
        ranked = sorted(zip(named, coefficients[1:].tolist(), strict=True), key=lambda term: -abs(term[1]))
        return [({}, self.runs.centre + float(coefficients[0])), *ranked]

    def mean(self, points: Array) -> Array:
        return self.runs.centre + self.runs.scale * self.fit.expansion.at(self.space, points)

    def predict(self, points: Array) -> Prediction:
        """The error's variance is that of refits at the point, plus an even share of the rest."""
        local = np.mean(self._validation.deviations.at(self.space, points) ** 2, axis=0) - self._validation.spread
        return Prediction(self.mean(points), np.sqrt(np.maximum(self.error_variance + self.runs.scale**2 * local, 0)))

    def decompose(self, groups: Subsets = ()) -> Decomposition:
        coefficients = self.fit.expansion.coefficients * self.runs.scale
        shares = self.fit.expansion.shares(self.space.dimension, groups)
        return Decomposition(self.runs.centre + float(coefficients[0]), float(np.sum(coefficients[1:] ** 2)), shares)

    @cached_property
    def held_out(self) -> Array:
        return self.runs.centre + self.runs.scale * (self.runs.values - self._validation.residuals)[self.runs.rows]

    @cached_property
    def error_variance(self) -> float:
        """The held-out error less the noise in it, or more if refits disagree by more away from the runs."""
        noise = self.runs.noise * float(np.mean(1 / np.bincount(self.runs.rows)))
        fitted_noise = noise * (len(self.fit.expansion.terms) + 1) / len(self.runs.values)
        return max(self._validation.error - noise, self._validation.spread, fitted_noise) * self.runs.scale**2

    @cached_property
    def _validation(self) -> Validation:
        """Leave-one-out flatters a model whose terms the same runs chose, so each fold chooses its own."""
        size, expansion = len(self.runs.values), self.fit.expansion
        if self.validated:
            return Validation(self.fit.residuals, self.fit.error, Expansion(expansion.terms[:0], np.zeros((1, 1))))
        refits = committee(self.regression, self.runs, folds(size, 10 if size <= 100 else 5))
        terms, rows = aligned([expansion, *refits.members.rows()])
        residuals = self.runs.values - refits.held_out(self.regression, self.runs)
        return Validation(residuals, float(np.mean(residuals**2)), Expansion(terms, rows[1:] - rows[0]))
