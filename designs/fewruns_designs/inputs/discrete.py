"""Laws with finitely many values. Each value owns a slice of [0, 1], and is held as that slice's middle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs.continuous import NODES, legendre_rule
from fewruns_designs.inputs.laws import Law, PolynomialLaw
from fewruns_designs.inputs.rare import Rare, RareLevels

RARE_WEIGHT = 0.02


class Integer(PolynomialLaw):
    levels: int

    def __init__(self, lower: int, upper: int) -> None:
        self.lower, self.levels = lower, upper - lower + 1

    def quantile(self, unit: Array) -> Array:
        return np.asarray(self.lower + np.minimum(np.floor(unit * self.levels), self.levels - 1))

    def to_values(self, unit: Array) -> list[Any]:
        return [int(value) for value in self.quantile(unit)]

    def to_unit(self, values: Any) -> Array:
        return np.asarray((np.clip(np.asarray(values, float) - self.lower, 0, self.levels - 1) + 0.5) / self.levels)

    def snap(self, unit: Array) -> Array:
        return self.to_unit(self.quantile(unit))

    def standard(self, unit: Array) -> Array:
        return 2 * self.snap(unit) - 1

    def standard_to_unit(self, standard: Array) -> Array:
        return self.snap((standard + 1) / 2)

    def measure(self) -> tuple[Array, Array]:
        if self.levels > 100 * NODES:
            return legendre_rule()
        return self.standard((np.arange(self.levels) + 0.5) / self.levels), np.ones(self.levels)

    def degrees(self, limit: int) -> Positions:
        # On equally spaced points the recurrence loses its digits well before the degree reaches their number.
        return super().degrees(min(limit, 24))

    def quadrature(self, size: int) -> tuple[Array, Array]:
        """Gauss nodes fall between integers, so this sums over every value, unless they are very many."""
        if self.levels > NODES:
            return super().quadrature(size)
        return (np.arange(self.levels) + 0.5) / self.levels, np.full(self.levels, 1 / self.levels)


class Categorical(Law):
    """Unordered labels. All contrasts have degree 1, so that no fit depends on the labels' order."""

    levels: int
    ordered = False

    def __init__(self, values: Sequence[Any], weights: Sequence[float] | None = None) -> None:
        self.values, self.levels = list(values), len(values)
        shares = np.ones(self.levels) if weights is None else np.asarray(weights, float)
        self.weights: Array = shares / shares.sum()
        self.edges = np.cumsum(self.weights)
        self.middles: Array = self.edges - self.weights / 2
        roots = np.sqrt(self.weights)[:, None]
        self.contrasts: Array = np.linalg.qr(roots, mode="complete")[0][:, 1:] / roots

    @property
    def rare(self) -> Rare | None:
        light = self.weights < min(RARE_WEIGHT, 0.5 / self.levels)
        return RareLevels(self.middles[light], self.weights[light]) if light.any() else None

    def level(self, unit: Array) -> Positions:
        return np.searchsorted(self.edges[:-1], unit, side="right")

    def quantile(self, unit: Array) -> Array:
        """The label's position in `values`."""
        return self.level(unit).astype(float)

    def to_values(self, unit: Array) -> list[Any]:
        return [self.values[level] for level in self.level(unit)]

    def to_unit(self, values: Any) -> Array:
        # True equals 1 in Python, yet they are different labels.
        levels = {(isinstance(value, bool), value): level for level, value in enumerate(self.values)}
        return self.middles[[levels[isinstance(value, bool), value] for value in values]]

    def snap(self, unit: Array) -> Array:
        return self.middles[self.level(unit)]

    def degrees(self, limit: int) -> Positions:
        return np.ones(self.levels - 1 if limit else 0, np.intp)

    def basis(self, unit: Array, limit: int) -> Array:
        return self.contrasts[self.level(unit), : len(self.degrees(limit))]

    def quadrature(self, size: int) -> tuple[Array, Array]:
        return self.middles, self.weights
