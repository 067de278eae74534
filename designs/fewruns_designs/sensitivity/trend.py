"""The additive part of a function, by regression on low-degree bases over quasi-random points."""

from functools import lru_cache

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space
from fewruns_designs.plans.sobol import integration_points


class PairedPoints:
    """Two independent sets of points, A and B, with each factor's basis on them."""

    def __init__(self, space: Space, size: int) -> None:
        points = integration_points(2 * space.dimension, size)
        self.both = np.vstack([points[:, 0::2], points[:, 1::2]])
        self.both.flags.writeable = False
        self.sets = self.both[:size], self.both[size:]
        degree = int(np.clip(size // (4 * space.dimension), 1, 10))
        # High degrees on a tail have their variance beyond the last point, where no regression can check it.
        self.bases = [
            law.basis(unit, degree if law.bounded else min(degree, 3))[:, : size // (2 * space.dimension) + 1]
            for law, unit in zip(space.laws, self.both.T, strict=True)
        ]
        self.design = np.hstack([np.ones((2 * size, 1)), *self.bases])
        self.factor = cho_factor(self.design.T @ self.design + 1e-9 * np.eye(self.design.shape[1]))

    def regress(self, values: Array) -> tuple[Array, list[Array]]:
        """The mean, and each factor's coefficients, from values on A then B, as (2·size, outputs)."""
        offset = values.mean(axis=0)
        coefficients = cho_solve(self.factor, self.design.T @ (values - offset))
        ends = np.cumsum([basis.shape[1] for basis in self.bases])
        return offset + coefficients[0], np.split(coefficients[1:], ends[:-1])


@lru_cache(maxsize=4)
def paired_points(space: Space, size: int) -> PairedPoints:
    return PairedPoints(space, size)
