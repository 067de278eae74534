"""Refits on parts of the runs, for honest errors, for bagging and for a committee that can disagree."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Mask
from fewruns_designs.chaos.expansion import Expansion, aligned
from fewruns_designs.chaos.regression import Regression
from fewruns_designs.chaos.runs import Runs

BAGS = 20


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


def folds(runs: int, count: int) -> Mask:
    """Each run is left out once. With as many folds as runs, this is leave-one-out."""
    return np.asarray(np.arange(runs) % count == np.arange(min(count, runs))[:, None])


def bootstraps(runs: int, count: int, rng: np.random.Generator) -> Mask:
    """Each member misses 1/e of the runs, as a bootstrap sample does, and each run is missed equally often.

    A member takes its runs once each: copies would leak into the leave-one-out error that chooses its terms.
    """
    rounds = [rng.permutation(folds(runs, 3), axis=1) for _ in range(-(-count // 3))]
    return np.vstack(rounds)
