"""A kernel is a constant plus a sum of terms, each with its own parameters and their Gaussian prior."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from scipy.linalg import block_diag

from fewruns_designs.arrays import Array
from fewruns_designs.surrogate import Subsets

CONSTANT = 10.0
"""The prior variance of the mean of a standardised output."""
BLOCK = 2**15
"""Entries of a kernel matrix that are worked on at once, so that they stay in the processor's cache."""

Encoded = TypeVar("Encoded")
Backward = Callable[[Array, Array], tuple[Array, Array]]
"""From (W, α) to sum(W ∘ ∂K/∂θ), as (parameters,), and ∂K/∂θ·α, as (runs, parameters)."""


class Prior(NamedTuple):
    """Independent normal laws, about means that may themselves be drawn for a whole family."""

    start: Array
    mean: Array
    precision: Array
    lower: Array
    upper: Array

    @classmethod
    def of(
        cls, size: int, *, start: float, mean: float, std: float, bounds: tuple[float, float], shared_std: float = 0
    ) -> "Prior":
        """`size` parameters that differ by `std` from their own mean, which is `shared_std` from `mean`."""
        pooled = shared_std**2 / (std**2 + size * shared_std**2)
        ones = np.ones(size)
        return cls(start * ones, mean * ones, (np.eye(size) - pooled) / std**2, bounds[0] * ones, bounds[1] * ones)

    @classmethod
    def joined(cls, *priors: "Prior") -> "Prior":
        start, mean, precision, lower, upper = zip(*priors, strict=True)
        return cls(np.hstack(start), np.hstack(mean), block_diag(*precision), np.hstack(lower), np.hstack(upper))


class Term(ABC, Generic[Encoded]):
    """A family of kernels on encoded points. `theta` is always the term's own parameters."""

    prior: Prior

    @abstractmethod
    def between(self, theta: Array, a: Encoded, b: Encoded) -> Array:
        """The kernel matrix, (len(a), len(b))."""

    @abstractmethod
    def diagonal(self, theta: Array, a: Encoded) -> Array | float:
        """The prior variance at each point."""

    @abstractmethod
    def gram(self, theta: Array, a: Encoded) -> tuple[Array, Backward]:
        """`between(a, a)`, and the way to its derivatives."""

    @abstractmethod
    def swapped(
        self, theta: Array, base: Encoded, other: Encoded, subsets: Subsets, centres: Encoded, weights: Array
    ) -> Array:
        """`between(x, centres) @ weights`, x being `base` with each subset from `other`, as (subsets, points)."""


@dataclass(frozen=True)
class Kernel:
    encode: Callable[[Array], Any]
    """From points to a named tuple of arrays, each with a row for each point."""
    terms: Sequence[Term[Any]]
    theta: Array

    def parts(self) -> Iterator[tuple[Term[Any], Array]]:
        start = 0
        for term in self.terms:
            yield term, self.theta[start : (start := start + len(term.prior.start))]

    def __call__(self, a: Array, b: Array) -> Array:
        return self.between(self.encode(a), self.encode(b))

    def between(self, left: Any, right: Any) -> Array:
        """The matrix between points that are already encoded."""
        matrix = np.full((len(left[0]), len(right[0])), CONSTANT)
        for rows in _blocks(*matrix.shape):
            for term, theta in self.parts():
                matrix[rows] += term.between(theta, rows_of(left, rows), right)
        return matrix

    def diagonal(self, points: Array) -> Array:
        encoded = self.encode(points)
        variances = (term.diagonal(theta, encoded) for term, theta in self.parts())
        return np.asarray(np.full(len(points), CONSTANT) + sum(variances))

    def swapped(self, base: Array, other: Array, subsets: Subsets, centres: Array, weights: Array) -> Array:
        left, fixed = self.encode(base), self.encode(centres)
        right = left if other is base else self.encode(other)
        values = np.full((len(subsets), len(base)), CONSTANT * weights.sum())
        for rows in _blocks(len(base), len(centres)):
            for term, theta in self.parts():
                values[:, rows] += term.swapped(
                    theta, rows_of(left, rows), rows_of(right, rows), subsets, fixed, weights
                )
        return values


def _blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(BLOCK // max(columns, 1), 64)
    return (slice(start, start + step) for start in range(0, rows, step))


def rows_of(encoded: Any, rows: slice) -> Any:
    return encoded._make(part[rows] for part in encoded)
