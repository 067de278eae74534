"""Criteria that depend on a Gaussian covariance alone, so that a pending run is a rank-one update."""

from collections.abc import Callable

import numpy as np

from fewruns_designs.arrays import Array


class LargestVariance:
    """Scores a point by its variance. `column(i)` is the covariance of every point with point i."""

    def __init__(
        self, variance: Array, column: Callable[[int], Array], noise: Array | float, weights: Array | float = 1.0
    ):
        self.variance, self.column, self.weights = np.maximum(variance, 0), column, weights
        self.noise = np.full(len(variance), 1e-9 * float(self.variance.max()) + 1e-300) + noise
        self.updates = np.empty((0, len(variance)))

    def scores(self) -> Array:
        return self.variance * self.weights

    def observe(self, index: int) -> None:
        column = self.column(index) - self.updates[:, index] @ self.updates
        update = column / np.sqrt(max(self.variance[index], column[index]) + self.noise[index])
        # Where the variance is all rounding, updates beyond Cauchy and Schwarz's bound would feed on each other.
        update = np.clip(update, -np.sqrt(self.variance), np.sqrt(self.variance))
        self.variance = np.maximum(self.variance - update**2, 0)
        self.updates = np.vstack([self.updates, update])


class VarianceReduction(LargestVariance):
    """Scores a point c by the fall that a run there gives in the summed variance of some targets.

    That is Σ_t cov(t, c)² / (var(c) + noise), where `cross` is cov(t, c), as (targets, points).
    """

    def __init__(self, variance: Array, column: Callable[[int], Array], noise: Array | float, cross: Array):
        super().__init__(variance, column, noise)
        self.cross = cross

    def scores(self) -> Array:
        return np.asarray(np.einsum("tc,tc->c", self.cross, self.cross) / (self.variance + self.noise))

    def observe(self, index: int) -> None:
        gain = self.cross[:, index] / np.sqrt(self.variance[index] + self.noise[index])
        super().observe(index)
        self.cross = self.cross - np.outer(gain, self.updates[-1])
