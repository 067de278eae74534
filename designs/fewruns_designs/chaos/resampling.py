"""Refits on parts of the runs, for honest errors, for bagging and for a committee that can disagree."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Mask
from fewruns_designs.chaos.expansion import Expansion, aligned
from fewruns_designs.chaos.regression import Fit, Regression
from fewruns_designs.chaos.runs import Runs
from fewruns_designs.plans.truncation import term_values

MEMBERS = 9
MOST_FOLDS = 20


class Committee(NamedTuple):
    members: Expansion
    """One row of coefficients for each member."""
    unseen: Mask
    """(members, runs): the runs that each was fitted without."""

    def held_out(self, regression: Regression, runs: Runs, *, median: bool = False) -> Array:
        """Each run's prediction by the members that never saw it."""
        predictions = np.where(self.unseen, self.members.at(regression.space, runs.points), np.nan)
        return np.asarray((np.nanmedian if median else np.nanmean)(predictions, axis=0))


def committee(regression: Regression, runs: Runs, unseen: Mask) -> Committee:
    """Each member makes every choice again, its degree and terms included."""
    return Committee(aligned([regression(runs.points[~row], runs.values[~row]).expansion for row in unseen]), unseen)


def resampled(regression: Regression, runs: Runs, fit: Fit, *, bootstrap: bool, rng: np.random.Generator) -> Committee:
    """Bootstrap members, or else those that leave out one run.

    For least squares on the fit's terms, leaving out run i takes (ZᵀZ)⁻¹·z_i·e_i / (1 − h_i) from the coefficients.
    The other solvers have no such form, and are refitted on a bounded number of folds.
    """
    size, terms = len(runs.values), fit.expansion.terms
    if bootstrap:
        return committee(regression, runs, bootstraps(size, MEMBERS, rng))
    if regression.solver not in ("lars", "least_squares") or len(terms) + 2 > size:
        return committee(regression, runs, folds(size, MOST_FOLDS))
    design = np.vstack([np.ones(size), term_values(regression.space, terms, runs.points)])
    inverse = np.linalg.pinv(design)
    coefficients = runs.values @ inverse
    held_out = (runs.values - coefficients @ design) / np.maximum(1 - np.sum(inverse * design.T, axis=1), 1e-9)
    return Committee(Expansion(terms, coefficients - inverse * held_out[:, None]), folds(size, size))


def folds(runs: int, count: int) -> Mask:
    """Each run is left out once. With as many folds as runs, this is leave-one-out."""
    return np.asarray(np.arange(runs) % count == np.arange(min(count, runs))[:, None])


def bootstraps(runs: int, count: int, rng: np.random.Generator) -> Mask:
    """Each member misses a third of the runs, much as a bootstrap sample does, and each run is missed equally often.

    A member takes its runs once each: copies would leak into the leave-one-out error that chooses its terms.
    """
    rounds = [rng.permutation(folds(runs, 3), axis=1) for _ in range(-(-count // 3))]
    return np.vstack(rounds)
