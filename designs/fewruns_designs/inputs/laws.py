"""What every input law provides, and the part shared by laws with a polynomial basis."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs.polynomials import MAX_DEGREE, Polynomials
from fewruns_designs.inputs.rare import Rare, Tails


class Law(ABC):
    """One independent scalar factor. Its points are held as probabilities, `unit`, in [0, 1]."""

    levels: int | None = None
    """How many values it takes, if they are finite."""
    bounded = True
    periodic = False
    ordered = True

    @abstractmethod
    def quantile(self, unit: Array) -> Array:
        """The value at each probability."""

    @abstractmethod
    def to_unit(self, values: Any) -> Array:
        """The probability of each of a sequence of values."""

    @abstractmethod
    def degrees(self, limit: int) -> Positions:
        """The degree, from 1 up to `limit`, of each column of `basis`. Columns of one degree belong together."""

    @abstractmethod
    def basis(self, unit: Array, limit: int) -> Array:
        """Orthonormal zero-mean functions up to degree `limit`, as (len(unit), len(degrees(limit)))."""

    @abstractmethod
    def quadrature(self, size: int) -> tuple[Array, Array]:
        """Nodes, as probabilities, and weights that integrate products of two functions of degree below `size`."""

    @property
    def has_tail(self) -> bool:
        """Whether it reaches well beyond the values that runs are likely to take."""
        return not self.bounded

    @property
    def resolution(self) -> int:
        """The highest degree that a smooth surrogate should use: tails make high degrees wild."""
        return 8 if self.has_tail else 20

    @property
    def rare(self) -> Rare | None:
        """Its values that plain sampling would miss."""
        return Tails() if self.has_tail else None

    def to_values(self, unit: Array) -> list[Any]:
        """The plain Python value at each probability."""
        return list(self.quantile(unit).tolist())

    def snap(self, unit: Array) -> Array:
        """One probability for each value, so that equal runs are equal points."""
        return unit


class PolynomialLaw(Law):
    """A law whose basis is the orthonormal polynomials of a standard variable."""

    @abstractmethod
    def standard(self, unit: Array) -> Array:
        """The standard variable, of order one, at each probability."""

    @abstractmethod
    def standard_to_unit(self, standard: Array) -> Array:
        """The inverse of `standard`."""

    @abstractmethod
    def measure(self) -> tuple[Array, Array]:
        """Nodes and weights that have the standard variable's moments."""

    @cached_property
    def polynomials(self) -> Polynomials:
        return Polynomials.under(*self.measure())

    def degrees(self, limit: int) -> Positions:
        return np.arange(1, min(limit, MAX_DEGREE, self.levels - 1 if self.levels else limit) + 1)

    def basis(self, unit: Array, limit: int) -> Array:
        return self.polynomials(self.standard(unit), len(self.degrees(limit)))

    def quadrature(self, size: int) -> tuple[Array, Array]:
        nodes, weights = self.polynomials.gauss_rule(size)
        return self.standard_to_unit(nodes), weights
