"""The inputs that a user declares, and how each maps to independent factors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.inputs.circular import Angle, Radius
from fewruns_designs.inputs.laws import Law

Rows = Sequence[Mapping[str, Any]]


class Variable(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def factors(self) -> dict[str, Law]:
        """Its factors, under the names that their indices go by."""

    def to_columns(self, unit: Array) -> dict[str, list[Any]]:
        """The named values that runs carry, from (runs, its factors)."""

    def to_unit(self, rows: Rows) -> list[Array]:
        """One array of probabilities for each of its factors."""


@dataclass(frozen=True)
class Scalar:
    name: str
    law: Law

    @property
    def factors(self) -> dict[str, Law]:
        return {self.name: self.law}

    def to_columns(self, unit: Array) -> dict[str, list[Any]]:
        return {self.name: self.law.to_values(unit[:, 0])}

    def to_unit(self, rows: Rows) -> list[Array]:
        return [self.law.to_unit([row[self.name] for row in rows])]


@dataclass(frozen=True)
class Constant:
    name: str
    value: Any

    @property
    def factors(self) -> dict[str, Law]:
        return {}

    def to_columns(self, unit: Array) -> dict[str, list[Any]]:
        return {self.name: [self.value] * len(unit)}

    def to_unit(self, rows: Rows) -> list[Array]:
        return []


@dataclass(frozen=True)
class Disk:
    """Uniform in area. Its factors are the radius, then the angle in the disk's own convention."""

    name: str
    radius: float
    axes: tuple[str, str]
    cartesian: bool = False
    turn: float = 360.0
    compass: bool = False
    """Whether angles run clockwise from north, rather than anticlockwise from east."""

    @cached_property
    def factors(self) -> dict[str, Law]:
        names = (f"{self.name}.radius", f"{self.name}.angle") if self.cartesian else self.axes
        return dict(zip(names, (Radius(self.radius), Angle(self.turn)), strict=True))

    def to_plane(self, unit: Array) -> Array:
        """East and north on the unit disk, (runs, 2), from the two factors."""
        plane = np.sqrt(unit[:, :1]) * np.column_stack([np.cos(2 * np.pi * unit[:, 1]), np.sin(2 * np.pi * unit[:, 1])])
        return np.asarray(plane[:, ::-1] if self.compass else plane)

    def from_plane(self, plane: Array) -> Array:
        """The inverse of `to_plane`. Points beyond the rim go to the rim."""
        along, across = plane.T[::-1] if self.compass else plane.T
        return np.column_stack([np.minimum(along**2 + across**2, 1), np.arctan2(across, along) / (2 * np.pi) % 1])

    def to_columns(self, unit: Array) -> dict[str, list[Any]]:
        if self.cartesian:
            # Rounding must not carry a point of the rim outside.
            columns = list((self.radius * (1 - 1e-15) * self.to_plane(unit)).T)
        else:
            columns = [law.quantile(column) for law, column in zip(self.factors.values(), unit.T, strict=True)]
        return {axis: column.tolist() for axis, column in zip(self.axes, columns, strict=True)}

    def to_unit(self, rows: Rows) -> list[Array]:
        values = np.array([[row[axis] for row in rows] for axis in self.axes], float)
        if self.cartesian:
            return list(self.from_plane(values.T / self.radius).T)
        return [law.to_unit(column) for law, column in zip(self.factors.values(), values, strict=True)]
