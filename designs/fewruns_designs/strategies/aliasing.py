"""How much a run would mend the coefficients of a chaos that regression fits.

Regression mistakes the terms that it leaves out for those that it keeps, unless the runs balance them. A criterion
that trusts the model misses this, and loses to a Latin hypercube on rough outputs. So this one follows Schmidt's
form of the Kalman filter: the gain knows only the kept terms, while the error also holds the ones left out.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.chaos import Chaos
from fewruns_designs.chaos.expansion import Expansion, aligned
from fewruns_designs.chaos.resampling import Committee
from fewruns_designs.chaos.runs import Runs
from fewruns_designs.plans.truncation import STRIDE, term_degrees, term_values

MOST_KEPT = 200
SPARE_DEGREE = 6


class CoefficientErrors:
    """Scores a candidate by the fall that a run there gives in the weighted errors of the kept coefficients.

    Errors are linear in independent standard sources: one for each true coefficient, and one for each run's noise.
    """

    def __init__(
        self, model: Chaos, runs: Runs, committee: Committee, measure: Callable[[Array], Array], candidates: Array
    ) -> None:
        size, variance = len(runs.values), float(np.var(runs.values)) or 1.0
        # Members see fewer runs than the model, and miss about twice as much.
        held_out = np.mean((runs.values - committee.held_out(model.regression, runs)) ** 2)
        missed = float(max(held_out / 2, model.fit.error) / variance) + 1e-9
        terms, rows = aligned([model.fit.expansion, _spare(model, size), *committee.members.rows()])
        members = rows[2:] / np.sqrt(variance)
        found = (rows[0] ** 2 / variance + np.mean(members**2, axis=0)) / 2
        found[0] = 1
        kept = np.r_[0, 1 + np.argsort(-found[1:])[: min(MOST_KEPT, np.count_nonzero(found[1:]))]]
        true_sizes = np.sqrt(found + missed * rows[1])
        self.assumed_noise, self.noise = missed / 2, missed / 10 + runs.noise / variance

        known, unknown = (
            np.vstack([np.ones(len(at)), term_values(model.space, terms, at)]).T for at in (runs.points, candidates)
        )
        self.design = unknown[:, kept]
        dispersion = np.linalg.inv(known[:, kept].T @ known[:, kept] / self.assumed_noise + np.diag(1 / found[kept]))
        estimator = dispersion @ known[:, kept].T / self.assumed_noise
        estimates = np.hstack([estimator @ known * true_sizes, estimator * np.sqrt(self.noise)])
        self.surprises = np.hstack([unknown * true_sizes, np.zeros((len(candidates), size))]) - self.design @ estimates
        errors = -estimates
        errors[np.arange(len(kept)), kept] += true_sizes[kept]

        self.gains = self.design @ dispersion
        self.cross = self.surprises @ errors.T
        self.variance = np.sum(self.surprises**2, axis=1) + self.noise
        self.updates = np.empty((2, 0, len(candidates)))
        # An index moves with a coefficient's size. A few members are a noisy witness, so a coefficient's error is the
        # geometric mean of their divergence on it and the error expected here.
        divergence = measure(members[:, kept]) + 0.05 * missed / size
        self.weights = np.sqrt((found[kept] + 0.05 * missed) * divergence / np.sum(errors**2, axis=1))
        self.weights[0] /= 100

    def _gain(self, rows: slice | int) -> Array:
        leverage = np.sum(self.gains[rows] * self.design[rows], axis=-1, keepdims=True)
        return np.asarray(self.gains[rows] / (np.maximum(leverage, 0) + self.assumed_noise))

    def scores(self) -> Array:
        """A run can also do harm, so the scores count from the median candidate's."""
        gain = self._gain(slice(None))
        falls = 2 * (gain * self.cross) @ self.weights - gain**2 @ self.weights * self.variance
        return np.asarray(np.maximum(falls - np.median(falls), 0))

    def observe(self, index: int) -> None:
        """Every estimate moves by its gain times the surprise at this point."""
        gain, own = self._gain(index), self.variance[index]
        moves = self.design @ gain
        shared = self.surprises @ self.surprises[index] + np.einsum(
            "su,suc->c", self.updates[::-1, :, index], self.updates
        )
        self.cross = self.cross - np.outer(moves, self.cross[index]) + np.outer(own * moves - shared, gain)
        self.variance = self.variance + moves * (own * moves - 2 * shared)
        self.gains = self.gains - np.outer(moves, self.gains[index])
        self.updates = np.concatenate([self.updates, np.array([[moves], [own * moves / 2 - shared]])], axis=1)


def _spare(model: Chaos, runs: int) -> Expansion:
    """Terms that may have been missed, with each one's likely share of that: low degrees of the factors that matter."""
    terms = replace(model.regression, solver="lars", q_norm=1).terms(SPARE_DEGREE, runs, model.fit)
    totals = model.decompose().shares.total + 0.05
    chances = np.sqrt(np.prod(np.where(terms, totals[terms // STRIDE], 1), axis=1))
    chances /= term_degrees(model.space, terms).sum(axis=1) ** 2
    return Expansion(terms, np.r_[0, chances / chances.sum()])
