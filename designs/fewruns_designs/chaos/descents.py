"""Estimators that descend on the residual step by step, and stop where cross-validation says.

The whole sample and every fold descend together, as the rows of one array.
"""

from collections.abc import Callable, Iterator

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.chaos.solvers import Solution

FOLDS = 7
BOOSTING_RATE = 0.5

Descent = Callable[[Array, Array, Array, Array], Iterator[Array]]
"""From the design, the terms' means in each sample, the samples' masks and their residuals, which it updates in
place at every run, it yields the whole sample's coefficients after each step."""


def partial_least_squares(design: Array, values: Array) -> Solution:
    """Regression on the combinations of terms that covary most with the output."""
    return _stopped(_conjugate_gradients, design, values, steps=min(len(design), 100), patience=8)


def boosting(design: Array, values: Array) -> Solution:
    """Bühlmann's L2 boosting: each step fits part of the residual with the one term that explains most of it."""
    return _stopped(_best_terms, design, values, steps=min(1000, 200 + 10**9 // design.size), patience=40)


def _stopped(descent: Descent, design: Array, values: Array, *, steps: int, patience: int) -> Solution:
    runs = np.arange(len(values))
    folds = 1 + runs % FOLDS
    masks = (folds != np.arange(FOLDS + 1)[:, None]).astype(float)
    shares = masks / masks.sum(axis=1, keepdims=True)
    means, residuals = shares @ design.T, values - (shares @ values)[:, None]
    best = Solution(np.r_[values.mean(), np.zeros(len(design))], residuals[folds, runs], np.inf)
    best, deadline = best._replace(error=float(np.mean(best.residuals**2))), patience
    for step, slopes in enumerate(descent(design, means, masks, residuals), 1):
        held_out = residuals[folds, runs]
        if (error := float(held_out @ held_out) / len(runs)) < best.error * (1 - 1e-4):
            best, deadline = (
                Solution(np.r_[values.mean() - means[0] @ slopes, slopes], held_out, error),
                step + patience,
            )
        if step >= min(steps, deadline) or error < 1e-24:
            break
    return best


def _conjugate_gradients(design: Array, means: Array, masks: Array, residuals: Array) -> Iterator[Array]:
    """After k steps on the normal equations, they give partial least squares with k components."""
    slopes, direction, before = np.zeros(len(design)), np.zeros_like(means), np.ones((len(masks), 1))
    while True:
        gradient = (residuals * masks) @ design.T
        norm = np.sum(gradient**2, axis=1, keepdims=True)
        direction, before = gradient + norm / before * direction, norm + 1e-24
        change = direction @ design - np.sum(direction * means, axis=1, keepdims=True)
        length = norm / (np.sum(masks * change**2, axis=1, keepdims=True) + 1e-24)
        residuals -= length * change
        slopes += length[0] * direction[0]
        yield slopes


def _best_terms(design: Array, means: Array, masks: Array, residuals: Array) -> Iterator[Array]:
    slopes, samples = np.zeros(len(design)), np.arange(len(masks))
    squares = masks @ design.T**2 - masks.sum(axis=1, keepdims=True) * means**2
    inverses = (squares > 1e-9) / np.maximum(squares, 1e-9)
    while True:
        gradient = (residuals * masks) @ design.T
        terms = np.argmax(gradient**2 * inverses, axis=1)
        lengths = BOOSTING_RATE * gradient[samples, terms] * inverses[samples, terms]
        residuals -= lengths[:, None] * (design[terms] - means[samples, terms, None])
        slopes[terms[0]] += lengths[0]
        yield slopes
