"""A fitted Gaussian process as a surrogate."""

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.kernel import Kernel
from fewruns_designs.gp.posterior import condition
from fewruns_designs.gp.warp import Warp
from fewruns_designs.inputs import Space
from fewruns_designs.sensitivity.sampling import sampled_decomposition
from fewruns_designs.shares import Decomposition
from fewruns_designs.surrogate import Prediction, Subsets, Surrogate

Memory = dict[str, list[float]]
"""Learned parameters by name, from which a later fit can start."""


class GaussianProcess(Surrogate):
    def __init__(
        self, space: Space, points: Array, values: Array, kernel: Kernel, noise: float, bend: float, memory: Memory
    ) -> None:
        self.space, self.points, self.values, self.memory = space, points, values, memory
        self.warp = Warp.of(values, bend)
        self.latent = self.warp(values)
        self.posterior = condition(kernel, noise, points, self.latent)
        self.held_out = self.warp.inverse(self.latent - self.posterior.residuals)
        self.noise_variance = float(noise * np.mean(self.warp.slope(self.latent) ** 2))
        self.error_variance = float(np.mean((values - self.held_out) ** 2))

    def mean(self, points: Array) -> Array:
        return self.warp.inverse(self.posterior.mean(points))

    def predict(self, points: Array) -> Prediction:
        latent, std = self.posterior.mean(points), np.sqrt(self.posterior.variance(points))
        return Prediction(self.warp.inverse(latent), np.abs(self.warp.slope(latent)) * std)

    def swapped(self, base: Array, other: Array, subsets: Subsets) -> Array:
        posterior = self.posterior
        return self.warp.inverse(posterior.kernel.swapped(base, other, subsets, posterior.centres, posterior.weights))

    def decompose(self, groups: Subsets = ()) -> Decomposition:
        return sampled_decomposition(self, groups)
