"""Values that a law seldom gives, yet that may hold much of an output's variance."""

from typing import Protocol

import numpy as np
from scipy import special

from fewruns_designs.arrays import Array


class Rare(Protocol):
    """Another law on the same probabilities, under which those values are common."""

    def count(self, wanted: int) -> int:
        """The number of points, near `wanted`, that `spread` needs."""

    def spread(self, count: int) -> Array:
        """Probabilities that stand for it with equal weights."""

    def ratio(self, unit: Array) -> Array:
        """Its density over the input's own."""


class Tails:
    """Normal scores about ±3.8, with unit variance."""

    CENTRE = 3.8

    def count(self, wanted: int) -> int:
        return wanted

    def spread(self, count: int) -> Array:
        scores = self.CENTRE + special.ndtri((np.arange(count // 2) + 0.5) / (count // 2))
        return np.asarray(special.ndtr(np.r_[-scores, scores]))

    def ratio(self, unit: Array) -> Array:
        return np.asarray(np.cosh(self.CENTRE * special.ndtri(unit)) * np.exp(-(self.CENTRE**2) / 2))


class RareLevels:
    """Some categories, each as likely as another."""

    def __init__(self, middles: Array, weights: Array) -> None:
        self.middles, self.weights = middles, weights

    def count(self, wanted: int) -> int:
        return len(self.middles) * max(wanted // len(self.middles), 4)

    def spread(self, count: int) -> Array:
        return np.repeat(self.middles, count // len(self.middles))

    def ratio(self, unit: Array) -> Array:
        inside = np.abs(unit[:, None] - self.middles) <= self.weights / 2
        return np.asarray(inside @ (1 / self.weights) / len(self.middles))
