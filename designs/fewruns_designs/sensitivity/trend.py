"""The additive part of a function, by regression on low-degree bases over quasi-random points."""

from functools import lru_cache

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from fewruns_designs.arrays import Array, frozen
from fewruns_designs.inputs import Space
from fewruns_designs.sensitivity.cubature import cubature


class PairedPoints:
    """Two independent sets of points, A and B, with each factor's basis on them. A point weighs as its partner."""

    def __init__(self, space: Space, size: int) -> None:
        points, self.pair_weights = cubature(tuple(law for law in space.laws for _ in "AB"), size)
        self.weights = np.tile(self.pair_weights, 2) / 2
        self.both = frozen(np.vstack([points[:, 0::2], points[:, 1::2]]))
        self.sets = self.both[: len(points)], self.both[len(points) :]
        degree = int(np.clip(size // (4 * space.dimension), 1, 10))
        # High degrees on a tail have their variance beyond the last point, where no regression can check it.
        self.bases = [
            law.basis(unit, min(degree, 3) if law.has_tail else degree)[:, : size // (2 * space.dimension) + 1]
            for law, unit in zip(space.laws, self.both.T, strict=True)
        ]
        self.design = np.hstack([np.ones((len(self.both), 1)), *self.bases])
        scaled = self.design * np.sqrt(self.weights)[:, None]
        self.factor = cho_factor(scaled.T @ scaled + 1e-12 * np.eye(self.design.shape[1]))

    def regress(self, values: Array) -> tuple[Array, list[Array]]:
        """The mean, and each factor's coefficients, from values on A then B, as (points, outputs)."""
        offset = self.weights @ values
        coefficients = cho_solve(self.factor, self.design.T @ (self.weights[:, None] * (values - offset)))
        ends = np.cumsum([basis.shape[1] for basis in self.bases])
        return offset + coefficients[0], np.split(coefficients[1:], ends[:-1])


@lru_cache(maxsize=4)
def paired_points(space: Space, size: int) -> PairedPoints:
    return PairedPoints(space, size)
