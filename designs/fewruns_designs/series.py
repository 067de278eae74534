"""An output that is a series: a few principal components, each with its own surrogate."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import svd
from scipy.ndimage import binary_dilation
from scipy.sparse.linalg import svds

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space
from fewruns_designs.sensitivity.sampling import Sampling, plan_sampling, sampled_covariances, shares_of
from fewruns_designs.shares import Decomposition, Shares
from fewruns_designs.surrogate import Misfit, Prediction, Subsets, Surrogate, varies

MOST_COMPONENTS = 12
NEGLIGIBLE = 1e-5
FEWEST_BRIDGED, BRIDGE = 10, 2
"""In a series of this many steps or more, a missing value is filled in if a known one is this near."""
SMOOTH, FEWEST_WHOLE = 1e-3, 0.2
"""Unless interpolation misses more than this share of a step's variance, and this share of the runs has no gap."""


class Series(Surrogate):
    """y(x, t) = offset(t) + Σ_c loadings[t, c]·component_c(x). As a scalar surrogate, it is the mean over the steps."""

    def __init__(self, space: Space, points: Array, table: Array, fit: Callable[[int, Array], Surrogate]) -> None:
        """`table` is (runs, steps), and `fit(c, scores)` makes component c's surrogate."""
        self.space, self.points, self.table, self.offset = space, points, table, table.mean(axis=0)
        self.varying = varies(table)
        centred = (table - self.offset) * self.varying
        scores = _principal_scores(centred)
        self.loadings: Array = centred.T @ scores
        self.components = [fit(index, column) for index, column in enumerate(scores.T)]
        self.weights = self.loadings.mean(axis=0)

        self.held_out_scores = np.column_stack([component.held_out for component in self.components])
        self.step_misses = ((centred - self.held_out_scores @ self.loadings.T) ** 2).mean(axis=0)
        truncation = ((centred - scores @ self.loadings.T) ** 2).mean(axis=0)
        errors, noises = np.array([(part.error_variance, part.noise_variance) for part in self.components]).T
        # What the components leave out is taken to be noise as far as their own misses are.
        noisy = noises[-1] / max(noises[-1] + errors[-1], 1e-300)
        self.step_errors = self.loadings**2 @ errors + (1 - noisy) * truncation
        self.step_noises = self.loadings**2 @ noises + noisy * truncation
        self.values, self.caveats = table.mean(axis=1), self.components[0].caveats

    @property
    def held_out(self) -> Array:
        return np.asarray(self.offset.mean() + self.held_out_scores @ self.weights)

    @property
    def noise_variance(self) -> float:
        return float(self.weights**2 @ [component.noise_variance for component in self.components])

    @property
    def error_variance(self) -> float:
        return float(self.weights**2 @ [component.error_variance for component in self.components])

    @property
    def leading(self) -> list[Surrogate]:
        """The components, at most three, that hold enough of the variance to steer a design."""
        sizes = (self.loadings**2).sum(axis=0)
        return [self.components[index] for index in np.argsort(-sizes)[:3] if sizes[index] > 0.05 * sizes.max()]

    def mean(self, points: Array) -> Array:
        return np.asarray(self.swapped(points, points, [()])[0])

    def swapped(self, base: Array, other: Array, subsets: Subsets) -> Array:
        values = np.stack([component.swapped(base, other, subsets) for component in self.components], axis=-1)
        return np.asarray(self.offset.mean() + values @ self.weights)

    def predict(self, points: Array) -> Prediction:
        mean, std = self.predict_steps(points)
        return Prediction(mean.mean(axis=1), std.mean(axis=1))

    def predict_steps(self, points: Array) -> Prediction:
        """Each as (points, steps)."""
        means, stds = np.stack([component.predict(points) for component in self.components], axis=-1)
        return Prediction(self.offset + means @ self.loadings.T, np.sqrt(stds**2 @ self.loadings.T**2))

    @property
    def q2(self) -> float:
        return float(1 - self.step_misses.sum() / self.table.var(axis=0).sum())

    @property
    def misfit(self) -> Misfit:
        error, noise = float(self.step_errors.mean()), float(self.step_noises.mean())
        return self.components[0].misfit._replace(error=error, noise=noise, sampling=self.sampling.error)

    @cached_property
    def sampling(self) -> Sampling:
        sizes = (self.loadings**2).sum(axis=0)
        return plan_sampling(self.components, sizes / sizes.sum())

    def decompose(self, groups: Subsets = ()) -> Decomposition:
        return self.decompose_steps(groups)[0]

    def decompose_steps(self, groups: Subsets = ()) -> tuple[Decomposition, "Steps"]:
        """The summary, in which each step weighs by its variance, and each step's own indices."""
        dimension, loadings = self.space.dimension, self.loadings
        metric = loadings.T @ loadings / len(loadings)
        parts = sampled_covariances(self.components, groups, self.sampling.size, metric)
        products = (loadings[:, :, None] * loadings[:, None, :]).reshape(len(loadings), -1)
        variance = products @ parts.whole.ravel()
        closed, total = (products @ part.reshape(len(part), -1).T for part in (parts.closed, parts.total))
        means = self.offset + loadings @ parts.mean
        summary = shares_of(variance.mean(), closed.mean(axis=0), total.mean(axis=0), parts.pairs, dimension)
        shares = shares_of(variance, closed, total, np.zeros((1, 1)), dimension)
        steps = Steps(means, variance, shares, self.misfit._replace(error=self.step_errors, noise=self.step_noises))
        return Decomposition(float(means.mean()), float(variance.mean()), summary), steps


class Steps(NamedTuple):
    """Each has a leading axis of steps. Pairs are not given."""

    mean: Array
    variance: Array
    shares: Shares
    misfit: Misfit


def bridged(table: Array) -> Array:
    """Fill the short gaps of each run of a long series, by interpolating its standardised values between steps."""
    lacking = np.isnan(table)
    if table.shape[1] < FEWEST_BRIDGED or not lacking.any():
        return table
    near = binary_dilation(~lacking, np.ones((1, 2 * BRIDGE + 1), bool))
    masked, steps = np.ma.masked_invalid(table), np.arange(table.shape[1])
    mean, std, filled = masked.mean(axis=0).filled(0), masked.std(axis=0).filled(0), table.copy()
    scores = (masked - mean) / std
    misses = scores[:, 1:-1] - (scores[:, :-2] + scores[:, 2:]) / 2
    if (misses**2).mean() > SMOOTH and np.mean(~lacking.any(axis=1)) > FEWEST_WHOLE:
        return table
    for row in np.flatnonzero(near.all(axis=1) & lacking.any(axis=1)):
        if (known := ~lacking[row] & (std > 0)).any():
            filled[row, lacking[row]] = (mean + std * np.interp(steps, steps[known], scores[row, known]))[lacking[row]]
    return filled


def _principal_scores(centred: Array) -> Array:
    """Orthonormal scores, (runs, components). Steps are partly levelled first, so that quiet ones are kept too."""
    spread = centred.std(axis=0)
    levelled = centred / np.sqrt(np.where(spread > 0, spread * spread.max(), 1))
    if min(levelled.shape) > 600:
        scores, sizes, _ = svds(levelled, MOST_COMPONENTS, rng=0)
    else:
        scores, sizes, _ = svd(levelled, full_matrices=False)
    order = np.argsort(-sizes)[:MOST_COMPONENTS]
    scores = scores[:, order[sizes[order] ** 2 > NEGLIGIBLE * (sizes**2).sum()]]
    return np.asarray(scores * np.sign(scores[0] + 1e-300))
