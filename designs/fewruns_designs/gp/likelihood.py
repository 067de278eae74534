"""Learn a kernel's parameters, the noise and the warp, by maximising their posterior density.

The optimiser is Levenberg and Marquardt's on the average information matrix, ½·(∂K·α)ᵀ K⁻¹ (∂K·α). That matrix costs
no more than the gradient, and takes several times fewer steps than a quasi-Newton method.
"""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import eigh, lapack

from fewruns_designs.arrays import Array
from fewruns_designs.gp.kernel import CONSTANT, Kernel, Prior, Term
from fewruns_designs.gp.warp import Powers

JITTER = 1e-10
NOISE = Prior.of(1, start=-5, mean=-12, std=6, bounds=(-20, 0.5))
BEND = Prior.of(1, start=0, mean=0.3, std=0.7, bounds=(-2, 3))
NO_BEND = Prior.of(1, start=0, mean=0, std=1, bounds=(0, 0))


class Likelihood:
    """Its parameters are the terms', then the logarithm of the noise's variance, then the warp's bend."""

    def __init__(
        self, encode: Callable[[Array], Any], terms: Sequence[Term[Any]], points: Array, values: Array, *, warped: bool
    ) -> None:
        self.encode, self.terms, self.powers, self.encoded = encode, terms, Powers(values), encode(points)
        self.prior = Prior.joined(*(term.prior for term in terms), NOISE, BEND if warped else NO_BEND)

    def on(self, points: Array, values: Array) -> "Likelihood":
        """The same model of other runs."""
        other = copy.copy(self)
        other.powers, other.encoded = Powers(values), self.encode(points)
        return other

    def maximise(self, start: Array, *, steps: int = 40, tolerance: float = 0.02) -> "Trial":
        best = Trial(self, np.clip(start, self.prior.lower, self.prior.upper))
        if not np.isfinite(best.cost):
            best = Trial(self, self.prior.start)
        damping = 0.3
        for _ in range(steps):
            gradient, information = best.derivatives
            at_bound = np.where(gradient > 0, best.theta <= self.prior.lower, best.theta >= self.prior.upper)
            free = np.flatnonzero(~at_bound)
            curvature = information[free][:, free] if at_bound.any() else information.copy()
            curvature.flat[:: len(free) + 1] += damping
            step = np.zeros(len(gradient))
            step[free] = lapack.dposv(curvature.T, -gradient[free], overwrite_a=True)[1]
            step = np.clip(step, -2, 2)
            trial = Trial(self, np.clip(best.theta + step, self.prior.lower, self.prior.upper))
            gain, hoped = best.cost - trial.cost, -(gradient @ step + step @ information @ step / 2)
            if gain > 0:
                best = trial
            if 0 < gain < tolerance * (1 + len(best.alpha) / 100) and gain > hoped / 4:
                break
            damping = damping / 3 if gain > 0.6 * hoped > 0 else damping if gain > hoped / 4 > 0 else 4 * damping + 0.1
        return best


class Trial:
    """The cost, which is the negative log posterior density, at one value of the parameters."""

    def __init__(self, likelihood: Likelihood, theta: Array) -> None:
        self.likelihood, self.theta = likelihood, theta
        self.kernel = Kernel(likelihood.encode, likelihood.terms, theta[:-2])
        grams = [term.gram(part, likelihood.encoded) for term, part in self.kernel.parts()]
        self.backwards = [backward for _, backward in grams]
        matrix = CONSTANT + grams[0][0]
        for gram, _ in grams[1:]:
            matrix += gram
        self.noise = float(np.exp(theta[-2])) + JITTER + 1e-13 * float(matrix.diagonal().max())
        matrix.flat[:: len(matrix) + 1] += self.noise
        self.factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        self.cost = np.inf
        if not failed:
            self.latent, self.stretch = likelihood.powers.latent(theta[-1])
            self.alpha = lapack.dpotrs(self.factor, self.latent, lower=True)[0]
            offset = theta - likelihood.prior.mean
            self.pull = likelihood.prior.precision @ offset
            misfit = (self.latent @ self.alpha + offset @ self.pull) / 2
            self.cost = float(misfit + np.log(self.factor.diagonal()).sum() + self.stretch)

    @cached_property
    def whitener(self) -> Array:
        """L⁻¹, where K = L·Lᵀ."""
        return np.asarray(lapack.dtrtri(self.factor, lower=True)[0])

    @cached_property
    def w(self) -> Array:
        """W = (K⁻¹ − ααᵀ)/2, the cost's derivative in K."""
        return np.asarray((self.whitener.T @ self.whitener - np.outer(self.alpha, self.alpha)) / 2)

    @cached_property
    def derivatives(self) -> tuple[Array, Array]:
        """The cost's gradient, and the information matrix that stands for its Hessian."""
        traces, moves = zip(*(backward(self.w, self.alpha) for backward in self.backwards), strict=True)
        noise, tiny = np.exp(self.theta[-2]), 1e-6
        latent, stretch = self.likelihood.powers.latent(self.theta[-1] + tiny)
        bent = (latent - self.latent) / tiny
        gradient = np.hstack([*traces, noise * np.trace(self.w), bent @ self.alpha + (stretch - self.stretch) / tiny])
        whitened = self.whitener @ np.column_stack([*moves, noise * self.alpha, -np.sqrt(2) * bent])
        return gradient + self.pull, whitened.T @ whitened / 2 + self.likelihood.prior.precision

    @cached_property
    def _gains(self) -> Array:
        """The posterior's precision over the prior's, along each mode of the parameters."""
        return np.asarray(np.maximum(eigh(self.derivatives[1], self.likelihood.prior.precision, eigvals_only=True), 1))

    @property
    def penalised_cost(self) -> float:
        """The cost, with half of Laplace's penalty for the parameters: the whole penalty chose worse candidates."""
        return self.cost + float(np.log(self._gains).sum() / 4)

    @property
    def freedom(self) -> float:
        """The number of parameters that the runs, rather than the prior, have fixed."""
        return float((1 - 1 / self._gains).sum())

    @property
    def miss(self) -> float:
        """The share of the latent variance that leave-one-out misses, allowing for its optimism."""
        residuals = self.alpha / (self.whitener**2).sum(axis=0)
        return float(np.mean(residuals**2)) * optimism(self.freedom / len(residuals))


def optimism(freedom_per_run: float) -> float:
    """Leave-one-out keeps parameters that saw every run. Its squared error is then too small by about this factor."""
    return float(np.exp(6 * max(freedom_per_run - 0.25, 0)))
