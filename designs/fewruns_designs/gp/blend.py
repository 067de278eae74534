"""A weighted average of Gaussian processes. Their disagreement is part of its uncertainty."""

from collections.abc import Sequence

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.covariance import Covariance
from fewruns_designs.gp.process import GaussianModel, GaussianProcess
from fewruns_designs.surrogate import Subsets


class Blend(GaussianModel):
    def __init__(self, members: Sequence[GaussianProcess], weights: Array) -> None:
        self.members, self.weights = members, weights / weights.sum()
        leader = self.leader
        self.space, self.points, self.values, self.memory = leader.space, leader.points, leader.values, leader.memory
        self.freedom = float(self.weights @ [member.freedom for member in members])

    @property
    def held_out(self) -> Array:
        return np.asarray(self.weights @ [member.held_out for member in self.members])

    @property
    def leader(self) -> GaussianProcess:
        return self.members[int(self.weights.argmax())]

    def swapped(self, base: Array, other: Array, subsets: Subsets) -> Array:
        return np.tensordot(self.weights, [member.swapped(base, other, subsets) for member in self.members], 1)

    def covariance(self, points: Array) -> Covariance:
        each, roots = [member.covariance(points) for member in self.members], np.sqrt(self.weights)
        means, variances, noises = np.stack([(it.mean, it.variance, it.noise) for it in each], axis=-1)
        mean = means @ self.weights
        wobble = (means - mean[:, None]) * roots
        parts = [part.scaled(root) for it, root in zip(each, roots, strict=True) for part in it.parts]
        variance = variances @ self.weights + (wobble**2).sum(axis=1)
        wobble = np.hstack([wobble, *(it.wobble * root for it, root in zip(each, roots, strict=True))])
        return Covariance(mean, variance, noises @ self.weights, parts, wobble)
