"""Angles, and the radius of a point that is uniform on a disk."""

from typing import Any

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs.continuous import legendre_rule
from fewruns_designs.inputs.laws import Law, PolynomialLaw

TURNS = {"degrees": 360.0, "radians": 2 * np.pi}


class Angle(Law):
    """Uniform on a circle, with the Fourier basis. `turn` is a whole turn in the user's unit."""

    periodic = True

    def __init__(self, turn: float) -> None:
        self.turn = turn

    @property
    def resolution(self) -> int:
        return 16

    def quantile(self, unit: Array) -> Array:
        return self.turn * (unit % 1)

    def to_unit(self, values: Any) -> Array:
        return np.asarray(np.divide(values, self.turn) % 1)

    def snap(self, unit: Array) -> Array:
        return unit % 1

    def degrees(self, limit: int) -> Positions:
        return np.repeat(np.arange(1, limit + 1), 2)

    def basis(self, unit: Array, limit: int) -> Array:
        waves = np.cumprod(np.repeat(np.exp(2j * np.pi * unit)[:, None], limit, axis=1), axis=1)
        return np.asarray(np.sqrt(2) * waves.view(float))

    def quadrature(self, size: int) -> tuple[Array, Array]:
        count = 2 * size - 1
        return np.arange(count) / count, np.full(count, 1 / count)


class Radius(PolynomialLaw):
    """Density 2ρ, where ρ is the distance from the centre as a share of `radius`."""

    def __init__(self, radius: float) -> None:
        self.radius = radius

    def quantile(self, unit: Array) -> Array:
        return self.radius * np.sqrt(unit)

    def to_unit(self, values: Any) -> Array:
        return np.asarray(np.clip(np.divide(values, self.radius), 0, 1) ** 2)

    def standard(self, unit: Array) -> Array:
        return np.asarray(2 * np.sqrt(unit) - 1)

    def standard_to_unit(self, standard: Array) -> Array:
        return ((standard + 1) / 2) ** 2

    def measure(self) -> tuple[Array, Array]:
        nodes, weights = legendre_rule()
        return nodes, weights * (nodes + 1)
