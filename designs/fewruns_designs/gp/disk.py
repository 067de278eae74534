"""The two ways to split a response on a disk: by radius and angle, or by east and north on the square around it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.kriging import Kriging, fit_kriging
from fewruns_designs.inputs import Space
from fewruns_designs.inputs.continuous import Uniform
from fewruns_designs.inputs.variables import Scalar
from fewruns_designs.sensitivity.shapley import disk_shapley
from fewruns_designs.surrogate import Prediction


class Split(NamedTuple):
    """Equation 6 on a disk. The three terms are the two main effects, then their interaction."""

    mean: float
    terms: Array
    """(3, points)"""
    shares: Array
    """Each term's share of the three terms' variance."""
    explained: float
    """The three terms' share of the whole model's variance."""
    prediction: Prediction


@dataclass(frozen=True)
class DiskModel:
    """A kriging model as a function of one disk, on average over the other inputs.

    Its methods take the disk's own two factors, as (points, 2).
    """

    model: Kriging
    space: Space
    name: str
    chart: Callable[[Array], Array]
    """From the disk's two factors to the model's."""

    @classmethod
    def polar(cls, model: Kriging, name: str) -> "DiskModel":
        return cls(model, model.space, name, lambda unit: unit)

    @classmethod
    def cartesian(cls, space: Space, name: str, points: Array, values: Array) -> "DiskModel":
        """Fit a model in which east and north are independent and uniform."""

        def chart(unit: Array) -> Array:
            return (space.disks[name].to_plane(unit) + 1) / 2

        moved = points.copy()
        moved[:, space.columns[name]] = chart(points[:, space.columns[name]])
        return cls(fit_kriging(_squared(space, name), moved, values), space, name, chart)

    def _points(self, unit: Array) -> Array:
        points = np.full((len(unit), self.space.dimension), 0.5)
        points[:, self.space.columns[self.name]] = self.chart(unit)
        return points

    def split(self, unit: Array) -> Split:
        points, (i, j) = self._points(unit), self.space.columns[self.name]
        mean, first, second = (self.model.averaged(kept).mean(points) for kept in ([], [i], [j]))
        both = self.model.averaged([i, j])
        prediction, variances = both.predict(points), both.variances[[i, j, i], [i, j, j]]
        terms = np.array([first - mean, second - mean, prediction.mean - first - second + mean])
        held, whole = (max(float(part.sum()), 1e-300) for part in (variances, np.triu(self.model.variances)))
        return Split(float(mean[0]), terms, variances / held, min(held / whole, 1), prediction)

    def shapley(self) -> tuple[float, float]:
        """The horizontal and vertical shares, under the uniform law on the disk."""
        model, disk = self.model.averaged(self.space.columns[self.name]), self.space.disks[self.name]
        return disk_shapley(lambda plane: model.mean(self._points(disk.from_plane(plane))))


@lru_cache(maxsize=16)
def _squared(space: Space, name: str) -> Space:
    """The space with one disk replaced by the square around it, in the same two columns."""
    sides = [Scalar(factor, Uniform(-1, 1)) for factor in space.disks[name].factors]
    return Space([part for variable in space.variables for part in (sides if variable.name == name else [variable])])
