"""Estimators of a chaos' coefficients whose leave-one-out residuals have a closed form.

Each takes the terms' values at the runs, (terms, runs), and the results.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from fewruns_designs.arrays import Array


class Solution(NamedTuple):
    coefficients: Array
    """The constant, then one for each term."""
    residuals: Array
    """Each result less its prediction from the other runs."""
    error: float
    """An estimate of the mean squared error, by which solutions are compared."""


def least_squares(design: Array, values: Array) -> Solution:
    """β = (ZᵀZ)⁻¹·ZᵀY. If the runs do not determine every term, the shortest such β."""
    return _by_components(design, values, truncate=False)


def principal_components(design: Array, values: Array) -> Solution:
    """β = V·S⁻¹·UᵀY on the largest singular values, as many as make the leave-one-out error least."""
    return _by_components(design, values, truncate=True)


def _by_components(design: Array, values: Array, *, truncate: bool) -> Solution:
    runs, means, centred = len(values), design.mean(axis=1), values - values.mean()
    left, singular, right = linalg.svd(design - means[:, None], full_matrices=False, check_finite=False)
    rank = min(int(np.sum(singular > 1e-9 * np.sqrt(runs))), runs - 2 if truncate else runs)
    left, singular, right = left[:, :rank], singular[:rank], right[:rank]
    scores = right @ centred
    start = np.zeros((1, runs))
    fitted = np.cumsum(np.vstack([start, scores[:, None] * right]), axis=0)
    leverage = np.cumsum(np.vstack([start + 1 / runs, right**2]), axis=0)
    residuals = (centred - fitted) / np.maximum(1 - leverage, 1e-9)
    traces = np.cumsum(np.r_[1 / runs, (1 + (means @ left) ** 2) / singular**2])
    errors = np.mean(residuals**2, axis=1) * (1 + traces) * runs / np.maximum(runs - np.arange(1, rank + 2), 1e-9)
    kept = int(errors.argmin()) if truncate else rank
    slopes = left[:, :kept] @ (scores / singular)[:kept]
    return Solution(np.r_[values.mean() - means @ slopes, slopes], residuals[kept], float(errors[kept]))


def monte_carlo(design: Array, values: Array) -> Solution:
    """β = ZᵀY / n, which takes ZᵀZ for n·I. Y is centred, or its mean would add noise to every coefficient."""
    return _by_averages(design, values, shrink=False)


def shrinkage(design: Array, values: Array) -> Solution:
    """`monte_carlo`, with each coefficient multiplied by β² / (β² + Var β)."""
    return _by_averages(design, values, shrink=True)


def _by_averages(design: Array, values: Array, *, shrink: bool) -> Solution:
    def estimate(sums: Array, squares: Array, count: int) -> Array:
        means = sums / count
        if not shrink:
            return means
        variances = np.maximum(squares / count - means**2, 0) / max(count - 1, 1)
        return np.asarray(means**3 / (means**2 + variances + 1e-300))

    runs, centred = len(values), values - values.mean()
    products = design * centred
    sums, squares = products.sum(axis=1, keepdims=True), np.sum(products**2, axis=1, keepdims=True)
    others = estimate(sums - products, squares - products**2, runs - 1)
    residuals = centred * runs / (runs - 1) - np.einsum("tr,tr->r", others, design)
    return Solution(np.r_[values.mean(), estimate(sums, squares, runs)[:, 0]], residuals, float(np.mean(residuals**2)))
