"""The product of a study's input laws, as a unit cube with one side for each factor."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.inputs.variables import Disk, Rows, Variable


class Space:
    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = tuple(variables)
        self.names = tuple(name for variable in variables for name in variable.factors)
        self.laws = tuple(law for variable in variables for law in variable.factors.values())
        self.dimension = len(self.laws)
        self.columns = {variable.name: [self.names.index(name) for name in variable.factors] for variable in variables}
        self.disks = {variable.name: variable for variable in variables if isinstance(variable, Disk)}

    @property
    def size(self) -> float:
        """How many distinct points it holds: infinitely many, unless every factor is discrete."""
        return math.prod(float(law.levels or math.inf) for law in self.laws)

    def every_point(self) -> Array:
        """All the points of a finite space."""
        levels = [
            (np.arange(law.levels or 1) + 0.5) / (law.levels or 1) if law.ordered else law.quadrature(1)[0]
            for law in self.laws
        ]
        return self.snap(np.array(list(itertools.product(*levels))))

    def to_rows(self, points: Array) -> list[dict[str, Any]]:
        """Points as runs carry them: named, in the user's units, constants included."""
        columns: dict[str, list[Any]] = {}
        for variable in self.variables:
            columns |= variable.to_columns(points[:, self.columns[variable.name]])
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def from_rows(self, rows: Rows) -> Array:
        return self.snap(np.column_stack([unit for variable in self.variables for unit in variable.to_unit(rows)]))

    def to_values(self, points: Array) -> Array:
        """Each factor's own value, as (runs, factors), for vectorised models."""
        return np.column_stack([law.quantile(unit) for law, unit in zip(self.laws, points.T, strict=True)])

    def snap(self, points: Array) -> Array:
        """Give equal runs equal coordinates: a level is its slice's middle, and a disk's centre has angle 0."""
        snapped = np.column_stack([law.snap(unit) for law, unit in zip(self.laws, points.T, strict=True)])
        for radius, angle in (self.columns[name] for name in self.disks):
            snapped[snapped[:, radius] == 0, angle] = 0
        return snapped

    def embed(self, points: Array) -> Array:
        """Coordinates in which plain distance is meaningful: angles wrap, and categories are all 1 apart."""
        on_disks = {column for name in self.disks for column in self.columns[name]}
        parts = [disk.to_plane(points[:, self.columns[name]]) * 0.58 for name, disk in self.disks.items()]
        for column, law in enumerate(self.laws):
            if column not in on_disks:
                unit = law.snap(points[:, column])
                if not law.ordered:
                    parts.append(np.equal.outer(unit, law.quadrature(1)[0]) / np.sqrt(2))
                else:
                    parts.append(law.basis(unit, 1) * 0.2 if law.periodic else unit[:, None])
        return np.hstack(parts)
