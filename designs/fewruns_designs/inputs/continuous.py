"""Continuous laws on a line."""

from functools import cache
from typing import Any

import numpy as np
from scipy import special, stats

from fewruns_designs.arrays import Array
from fewruns_designs.inputs.laws import PolynomialLaw

TAIL = 2.0**-53
"""The smallest tail that a probability near 1 can hold: 8.2 standard deviations of a normal law."""
NODES = 160


@cache
def legendre_rule() -> tuple[Array, Array]:
    nodes, weights = special.roots_legendre(NODES)
    return nodes, weights / 2


class Uniform(PolynomialLaw):
    def __init__(self, lower: float, upper: float) -> None:
        self.lower, self.upper = lower, upper

    def quantile(self, unit: Array) -> Array:
        return np.asarray(np.clip(self.lower * (1 - unit) + self.upper * unit, self.lower, self.upper))

    def to_unit(self, values: Any) -> Array:
        return np.asarray(np.clip((np.asarray(values, float) - self.lower) / (self.upper - self.lower), 0, 1))

    def standard(self, unit: Array) -> Array:
        return 2 * unit - 1

    def standard_to_unit(self, standard: Array) -> Array:
        return (standard + 1) / 2

    def measure(self) -> tuple[Array, Array]:
        return legendre_rule()


class LogUniform(Uniform):
    def quantile(self, unit: Array) -> Array:
        return np.clip(self.lower ** (1 - unit) * self.upper**unit, self.lower, self.upper)

    def to_unit(self, values: Any) -> Array:
        return np.asarray(
            np.log(np.clip(values, self.lower, self.upper) / self.lower) / np.log(self.upper / self.lower)
        )


class Bounded(PolynomialLaw):
    """A SciPy law on an interval. The standard variable is the value itself, centred and scaled."""

    def __init__(self, law: Any) -> None:
        self.law = law
        self.centre = float(law.median())
        self.scale = float(law.isf(0.001) - law.ppf(0.001)) / 2

    @property
    def has_tail(self) -> bool:
        return bool(np.ptp(self.law.support()) > 2.4 * self.scale)

    def quantile(self, unit: Array) -> Array:
        return np.asarray(np.clip(self.law.ppf(np.clip(unit, TAIL, 1 - TAIL)), *self.law.support()))

    def to_unit(self, values: Any) -> Array:
        return np.asarray(self.law.cdf(values))

    def standard(self, unit: Array) -> Array:
        return (self.quantile(unit) - self.centre) / self.scale

    def standard_to_unit(self, standard: Array) -> Array:
        return self.to_unit(self.centre + self.scale * standard)

    def knots(self) -> Array:
        """Ends of the pieces on which the density is smooth."""
        return np.array(self.law.support()).clip(self.centre - 6 * self.scale, self.centre + 6 * self.scale)

    def measure(self) -> tuple[Array, Array]:
        nodes, weights = legendre_rule()
        knots = self.knots()
        widths = np.diff(knots)[:, None]
        values = (knots[:-1, None] + widths * (nodes + 1) / 2).ravel()
        return (values - self.centre) / self.scale, (widths * weights).ravel() * self.law.pdf(values)


class TruncatedNormal(Bounded):
    def __init__(self, mean: float, std: float, lower: float = -np.inf, upper: float = np.inf) -> None:
        super().__init__(stats.truncnorm((lower - mean) / std, (upper - mean) / std, mean, std))
        self.lower, self.upper = lower, upper
        self.bounded = bool(np.isfinite([lower, upper]).all())

    def quantile(self, unit: Array) -> Array:
        return np.clip(super().quantile(unit), self.lower, self.upper)


class Triangular(Bounded):
    def __init__(self, lower: float, mode: float, upper: float) -> None:
        super().__init__(stats.triang((mode - lower) / (upper - lower), lower, upper - lower))
        self.lower, self.mode, self.upper = lower, mode, upper

    def quantile(self, unit: Array) -> Array:
        return np.clip(super().quantile(unit), self.lower, self.upper)

    def knots(self) -> Array:
        return np.unique([self.lower, self.mode, self.upper])


class Beta(Bounded):
    def __init__(self, alpha: float, beta: float, lower: float, upper: float) -> None:
        super().__init__(stats.beta(alpha, beta, lower, upper - lower))
        self.alpha, self.beta, self.lower, self.upper = alpha, beta, lower, upper

    def quantile(self, unit: Array) -> Array:
        return np.clip(super().quantile(unit), self.lower, self.upper)

    def measure(self) -> tuple[Array, Array]:
        if self.alpha + self.beta > 500:  # Jacobi's weights overflow, and the law is one smooth peak.
            return super().measure()
        nodes, weights = special.roots_jacobi(NODES, self.beta - 1, self.alpha - 1)
        return (self.lower + (self.upper - self.lower) * (nodes + 1) / 2 - self.centre) / self.scale, weights


class Unbounded(PolynomialLaw):
    """A SciPy law with a tail. The standard variable is its normal score, so the basis is Hermite's."""

    bounded = False

    def __init__(self, law: Any) -> None:
        self.law = law

    def quantile(self, unit: Array) -> Array:
        return np.asarray(self.law.ppf(np.clip(unit, TAIL, 1 - TAIL)))

    def to_unit(self, values: Any) -> Array:
        return np.asarray(self.law.cdf(values))

    def standard(self, unit: Array) -> Array:
        return np.asarray(special.ndtri(np.clip(unit, TAIL, 1 - TAIL)))

    def standard_to_unit(self, standard: Array) -> Array:
        return np.asarray(special.ndtr(standard))

    def measure(self) -> tuple[Array, Array]:
        nodes, weights = special.roots_hermitenorm(NODES)
        return nodes, weights
