"""What every fitted surrogate provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Mask
from fewruns_designs.inputs import Space
from fewruns_designs.shares import Decomposition

Subsets = Sequence[Sequence[int]]
"""Sets of factors, by column."""


class Prediction(NamedTuple):
    mean: Array
    std: Array


class Misfit(NamedTuple):
    """What intervals need to know of a fit. For a series, the variances may be one for each step."""

    error: Array | float
    noise: Array | float
    runs: int
    sampling: float = 0.0
    """How far the indices may be from the surrogate's own, if they are sampled."""
    truncated: bool = False
    """Whether the surrogate was held to a low degree, so that what it misses may all be one factor's own effect."""
    leverage: float = 1.0
    """How many times larger the error is where the output is far from its mean, as in a tail, than on average."""


def varies(values: Array) -> Mask:
    """Whether results, along the first axis, differ by more than rounding."""
    return np.asarray(np.ptp(values, axis=0) > 1e-14 * np.abs(values).max(axis=0) + 1e-140)


class Surrogate(ABC):
    """A model of one scalar output, made by a `fit` function and never changed. All is in the output's own units."""

    space: Space
    points: Array
    """The runs that it was fitted on, (runs, factors)."""
    values: Array
    caveats: tuple[tuple[str, str], ...] = ()
    """What the user should know of this fit, as (code, sentence)."""

    @property
    @abstractmethod
    def held_out(self) -> Array:
        """Each run's value as predicted without that run."""

    @property
    @abstractmethod
    def noise_variance(self) -> float:
        """The variance that a repeat of a run would show."""

    @property
    @abstractmethod
    def error_variance(self) -> float:
        """Its mean squared distance from the true mean response, over the laws. The intervals rest on this."""

    @abstractmethod
    def mean(self, points: Array) -> Array:
        """The predicted mean response at each point."""

    @abstractmethod
    def predict(self, points: Array) -> Prediction:
        """The mean response, and its uncertainty without the noise."""

    @abstractmethod
    def decompose(self, groups: Subsets = ()) -> Decomposition:
        """The variance of `mean` over the laws, and its shares."""

    def swapped(self, base: Array, other: Array, subsets: Subsets) -> Array:
        """`mean` at `base` with each subset's columns taken from `other`, as (subsets, points)."""
        columns = np.arange(self.space.dimension)
        return np.array([self.mean(np.where(np.isin(columns, subset), other, base)) for subset in subsets])

    @property
    def q2(self) -> float:
        """The share of the results' variance that held-out predictions explain."""
        return float(1 - np.mean((self.values - self.held_out) ** 2) / np.var(self.values))

    @property
    def misfit(self) -> Misfit:
        return Misfit(self.error_variance, self.noise_variance, len(self.values))

    @cached_property
    def repeats(self) -> tuple[int, float]:
        """How many runs repeat an earlier one, and the variance that they show."""
        _, groups, sizes = np.unique(self.points.round(10), axis=0, return_inverse=True, return_counts=True)
        centred = self.values - self.values[np.unique(groups, return_index=True)[1]][groups]
        count = len(groups) - len(sizes)
        return count, float(((centred - (np.bincount(groups, centred) / sizes)[groups]) ** 2).sum() / max(count, 1))

    @property
    def has_noisy_repeats(self) -> bool:
        return bool(self.repeats[1] > 1e-12 * self.values.var())
