"""Models fitted on resampled runs, and how the errors that they share are correlated."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from fewruns_designs.arrays import Array
from fewruns_designs.chaos import Chaos
from fewruns_designs.chaos.resampling import bootstraps, committee, folds
from fewruns_designs.gp import GaussianProcess
from fewruns_designs.plans.truncation import STRIDE, stack_terms, term_degrees, term_values

MEMBERS = 12
MOST_REFITS = 20
"""A chaos chooses its terms afresh in each member. With more runs than this, leave-one-out leaves out folds."""
MOST_RUNS = 1500
FLOOR = 1.0
NUG = 0.1
BETA = 1.0


class Opinions(NamedTuple):
    """At a fixed set of points."""

    predictions: Array
    """(members, points), in standard deviations of the output."""
    covariance: Callable[[slice, slice], Array]
    """Of the model's error between two ranges of the points, on any scale."""
    variance: Array
    noise: float


def opinions(model: Chaos | GaussianProcess, points: Array, *, bootstrap: bool, rng: np.random.Generator) -> Opinions:
    if isinstance(model, Chaos):
        return _of_chaos(model, points, bootstrap, rng)
    return _of_process(model, points, bootstrap, rng)


def _of_process(model: GaussianProcess, points: Array, bootstrap: bool, rng: np.random.Generator) -> Opinions:
    """No refits: without the runs S, the weights α fall by K⁻¹[:, S]·(K⁻¹[S, S])⁻¹·α[S]."""
    posterior = model.posterior
    whitener, weights = posterior.whitener, posterior.weights
    if bootstrap:
        precision = whitener.T @ whitener
        precision += 1e-12 * np.diag(precision.diagonal())
        samples = bootstraps(len(weights), 4 * MEMBERS, rng)
        falls = np.array([whitener[:, S] @ np.linalg.solve(precision[S][:, S], weights[S]) for S in samples])
    else:
        falls = (whitener * weights / np.sum(whitener**2, axis=0)).T
    explained, latent = posterior.explained(points), posterior.mean(points)
    # The warp is linearised, or one member far in its tail would decide alone.
    changes = falls @ explained.T * model.warp.slope(latent)
    return Opinions(
        changes / (np.std(model.values) or 1),
        lambda rows, columns: posterior.kernel(points[rows], points[columns]) - explained[rows] @ explained[columns].T,
        np.maximum(posterior.kernel.diagonal(points) - np.sum(explained**2, axis=1), 0),
        posterior.noise,
    )


def _of_chaos(model: Chaos, points: Array, bootstrap: bool, rng: np.random.Generator) -> Opinions:
    """Errors are those of a Bayesian regression, on the members' terms and on those that none has found yet."""
    space, runs = model.space, model.runs
    runs = runs._replace(points=runs.points[:MOST_RUNS], values=runs.values[:MOST_RUNS])
    size, variance = len(runs.values), float(np.var(runs.values)) or 1.0
    unseen = bootstraps(size, MEMBERS, rng) if bootstrap else folds(size, MOST_REFITS)
    refits = committee(model.regression, runs, unseen)
    members = refits.members
    missed = np.mean((runs.values - refits.held_out(model.regression, runs)) ** 2) + 1e-9 * variance
    spare = model.regression._terms(4, size, model.fit)
    totals = model.decompose().shares.total + 0.05
    chances = (
        np.prod(np.where(spare, totals[spare // STRIDE], 1), axis=1) ** 0.5
        / term_degrees(space, spare).sum(axis=1) ** 3
    )
    priors = np.r_[
        BETA * np.mean(members.coefficients[:, 1:] ** 2, axis=0)
        + (1 - BETA) * np.var(members.coefficients[:, 1:], axis=0),
        FLOOR * missed * chances / chances.sum(),
    ]
    features = np.sqrt(priors)[:, None] * term_values(
        space, stack_terms([members.terms, spare]), np.vstack([runs.points, points])
    )
    features = np.vstack([np.full(features.shape[1], np.sqrt(variance)), features])
    known, unknown, noise = features[:, :size], features[:, size:], float(NUG * missed + runs.noise)
    explained = solve_triangular(
        cholesky(known.T @ known + noise * np.eye(size), lower=True), known.T @ unknown, lower=True
    )
    return Opinions(
        members.at(space, points) / np.sqrt(variance),
        lambda rows, columns: unknown[:, rows].T @ unknown[:, columns] - explained[:, rows].T @ explained[:, columns],
        np.maximum(np.sum(unknown**2, axis=0) - np.sum(explained**2, axis=0), 0),
        noise,
    )
