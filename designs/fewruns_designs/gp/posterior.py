"""A Gaussian process conditioned on runs, on the latent scale."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, eigh, lapack

from fewruns_designs.arrays import Array
from fewruns_designs.gp.kernel import Kernel

LARGEST_EXACT = 1500
CENTRES = 1000
BLOCK = 4096


@dataclass(frozen=True)
class Posterior:
    """mean(x) = k(x, centres)·weights, and cov(a, b) = k(a, b) − explained(a)·explained(b)ᵀ."""

    kernel: Kernel
    noise: float
    centres: Array
    """The runs themselves, up to LARGEST_EXACT of them."""
    weights: Array
    whitener: Array
    """R, where RᵀR is the precision K⁻¹."""
    residuals: Array
    """Each run's latent value, less its prediction from the other runs."""

    def mean(self, points: Array) -> Array:
        return np.asarray(self.kernel.swapped(points, points, [()], self.centres, self.weights)[0])

    def explained(self, points: Array) -> Array:
        return self.kernel(points, self.centres) @ self.whitener.T

    def variance(self, points: Array) -> Array:
        blocks = [points[start : start + BLOCK] for start in range(0, len(points), BLOCK)]
        variances = [self.kernel.diagonal(block) - (self.explained(block) ** 2).sum(axis=1) for block in blocks]
        return np.asarray(np.maximum(np.concatenate(variances), 0))


def condition(kernel: Kernel, noise: float, points: Array, latent: Array) -> Posterior:
    """Exact for few runs. For many, all are projected on a subset, in time proportional to their number."""
    if len(points) > LARGEST_EXACT:
        return _projected(kernel, noise, points, latent)
    whitener, noise = _whitener(kernel(points, points), noise)
    weights = (whitener @ latent) @ whitener
    return Posterior(kernel, noise, points, weights, whitener, weights / (whitener**2).sum(axis=0))


def _whitener(matrix: Array, noise: float) -> tuple[Array, float]:
    """L⁻¹, where L·Lᵀ = matrix + noise·I, with the noise raised until rounding allows it."""
    for _ in range(20):
        try:
            return lapack.dtrtri(cholesky(matrix + noise * np.eye(len(matrix)), lower=True), lower=True)[0], noise
        except np.linalg.LinAlgError:
            noise *= 10
    raise np.linalg.LinAlgError("the kernel matrix is not positive definite")


def _projected(kernel: Kernel, noise: float, points: Array, latent: Array) -> Posterior:
    """Seeger's projected process: Bayesian regression on the whitened kernel columns of the centres."""
    centres = points[np.random.default_rng(0).permutation(len(points))[:CENTRES]]
    whitener, _ = _whitener(kernel(centres, centres), 1e-9)
    blocks = [slice(start, start + BLOCK) for start in range(0, len(points), BLOCK)]
    moments, projections = np.zeros((CENTRES, CENTRES)), np.zeros(CENTRES)
    for block in blocks:
        columns = kernel(points[block], centres) @ whitener.T
        moments += columns.T @ columns
        projections += latent[block] @ columns
    sizes, axes = eigh(moments)
    sizes, rotated = np.maximum(sizes, 0), axes.T @ whitener
    coefficients = projections @ axes / (sizes + noise)
    residuals = np.empty(len(points))
    for block in blocks:
        columns = kernel(points[block], centres) @ rotated.T
        residuals[block] = (latent[block] - columns @ coefficients) / np.maximum(
            1 - columns**2 @ (1 / (sizes + noise)), 1e-3
        )
    reduction = np.sqrt(sizes / (sizes + noise))[:, None] * rotated
    return Posterior(kernel, noise, centres, coefficients @ rotated, reduction, residuals)
