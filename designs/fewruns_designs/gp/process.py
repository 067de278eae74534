"""A fitted Gaussian process as a surrogate."""

from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from fewruns_designs.arrays import Array
from fewruns_designs.gp.covariance import Covariance, Part
from fewruns_designs.gp.kernel import Kernel
from fewruns_designs.gp.likelihood import optimism
from fewruns_designs.gp.posterior import condition
from fewruns_designs.gp.warp import Powers
from fewruns_designs.inputs import Space
from fewruns_designs.inputs.continuous import TAIL
from fewruns_designs.sensitivity.cubature import cubature
from fewruns_designs.sensitivity.sampling import Sampling, plan_sampling, sampled_decomposition
from fewruns_designs.shares import Decomposition
from fewruns_designs.surrogate import Misfit, Prediction, Subsets, Surrogate

Memory = dict[str, list[float]]
"""Learned parameters by name, from which a later fit can start."""
BLOCK = 2048
OVERREACH = 1.5
"""An output that steepens in a tail is missed by many of a process's own standard deviations, so they are widened."""


class _Typical(NamedTuple):
    """The posterior variance and the fitted noise, on average over the laws, and `Misfit.leverage`."""

    variance: float
    noise: float
    leverage: float


class GaussianModel(Surrogate):
    """A surrogate that has a posterior covariance: one process, or several combined."""

    memory: Memory
    freedom: float
    """How many of its kernel's parameters the runs have fixed."""

    @property
    @abstractmethod
    def leader(self) -> "GaussianProcess":
        """Its likeliest single process."""

    @abstractmethod
    def covariance(self, points: Array) -> Covariance: ...

    def predict(self, points: Array) -> Prediction:
        blocks = (self.covariance(points[start : start + BLOCK]) for start in range(0, len(points), BLOCK))
        means, variances = np.hstack([(block.mean, block.variance) for block in blocks])
        return Prediction(means, np.sqrt(variances))

    def mean(self, points: Array) -> Array:
        return np.asarray(self.swapped(points, points, [()])[0])

    def decompose(self, groups: Subsets = ()) -> Decomposition:
        return sampled_decomposition(self, groups, self.sampling.size)

    @cached_property
    def sampling(self) -> Sampling:
        return plan_sampling([self])

    @property
    def misfit(self) -> Misfit:
        return super().misfit._replace(sampling=self.sampling.error, leverage=self._typical.leverage)

    @cached_property
    def _typical(self) -> _Typical:
        points, weights = cubature(self.space.laws, 512)
        covariance = self.covariance(points)
        squares, variance = (covariance.mean - weights @ covariance.mean) ** 2, float(weights @ covariance.variance)
        products = squares / (weights @ squares + 1e-300) * covariance.variance / (variance + 1e-300)
        # Errors that cancel as n independent ones would, but never more than errors that all have one sign.
        leverage = min(weights @ products, len(self.values) * (weights @ np.sqrt(products)) ** 2)
        return _Typical(variance, float(weights @ covariance.noise), float(leverage))

    @property
    def noise_variance(self) -> float:
        """The fitted noise, unless repeated runs show that it cannot be so large."""
        (repeats, scatter), fitted = self.repeats, self._typical.noise
        return min(fitted, scatter * (1 + 100 / repeats**2)) if repeats else fitted

    @property
    def error_variance(self) -> float:
        """The posterior variance, which is too small with few runs, corrected as docs/methods.md describes."""
        variance, fitted, _ = self._typical
        runs = len(self.values)
        # Without repeats, only dense runs tell noise from structure that the model has missed.
        doubt = 0 if self.repeats[0] else min(1, (8 * self.space.dimension / runs) ** 2)
        missed = variance + fitted - (1 - doubt) * self.noise_variance
        surprise = np.mean((self.values - self.held_out) ** 2) / max(variance + fitted, 1e-300)
        return float(missed * np.clip(surprise, 0.2, 1e3) ** 0.45 * np.exp(max(4.5 * self.freedom / runs - 1.45, 0)))

    @property
    def q2(self) -> float:
        """Corrected for leave-one-out's optimism, though never from above zero to below it."""
        miss, factor = 1 - super().q2, optimism(self.freedom / len(self.values))
        return 1 - miss * factor / (1 + min(miss, 1) * (factor - 1))


class GaussianProcess(GaussianModel):
    def __init__(
        self,
        space: Space,
        points: Array,
        values: Array,
        kernel: Kernel,
        noise: float,
        bend: float,
        memory: Memory,
        freedom: float = 0,
    ) -> None:
        self.space, self.points, self.values, self.memory, self.freedom = space, points, values, memory, freedom
        powers = Powers(values)
        self.warp, self.latent = powers.warp(bend), powers.latent(bend)[0]
        self.posterior = condition(kernel, noise, points, self.latent)

    @cached_property
    def held_out(self) -> Array:
        return self.warp.inverse(self.latent - self.posterior.residuals)

    @property
    def leader(self) -> "GaussianProcess":
        return self

    def swapped(self, base: Array, other: Array, subsets: Subsets) -> Array:
        posterior = self.posterior
        return self.warp.inverse(posterior.kernel.swapped(base, other, subsets, posterior.centres, posterior.weights))

    def _beyond(self, points: Array) -> Array:
        """How far each point is past the runs along any tail, in normal scores."""
        tails = [law.has_tail for law in self.space.laws]
        ends = np.array([self.points.min(axis=0), self.points.max(axis=0)])
        scores, seen = (ndtri(np.clip(unit[:, tails], TAIL, 1 - TAIL)) for unit in (points, ends))
        return np.asarray(np.abs(scores - np.clip(scores, *seen)).max(axis=1, initial=0))

    def covariance(self, points: Array) -> Covariance:
        """The latent covariance, carried through the warp's slope."""
        posterior, kernel = self.posterior, self.posterior.kernel
        encoded = kernel.encode(points)
        prior = kernel.between(encoded, kernel.encode(posterior.centres))
        latent, explained = prior @ posterior.weights, prior @ posterior.whitener.T
        slope = np.abs(self.warp.slope(latent))
        scale = slope * (1 + OVERREACH * self._beyond(points) ** 2)
        variance = np.maximum(kernel.diagonal(points) - np.einsum("pc,pc->p", explained, explained), 0)
        parts, doubt = [Part(kernel, encoded, explained, scale)], self.warp.doubt(latent)
        variance, noise = scale**2 * variance + doubt**2, slope**2 * posterior.noise
        return Covariance(self.warp.inverse(latent), variance, noise, parts, doubt[:, None])
