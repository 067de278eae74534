"""Learn a region of the space from points known to be inside or outside it.

The region is an intersection of faces: P(inside) = Π_f sigmoid(w_f·φ(x)), where φ holds each factor's basis to degree 2.
A face can thus be a threshold, an oblique plane or an ellipsoid. The prior on w is sparse, and lets a face grow as sharp
as the gap between the points allows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from fewruns_designs.arrays import Array, Mask
from fewruns_designs.inputs.space import Space

MOST_FACES = 6
MOST_POINTS = 1500
FACE_COST = 2.0
SPARSITY = 0.35
SCALE = 0.3


@dataclass(frozen=True)
class Region:
    space: Space
    faces: Array
    """(faces, features). With none, being inside has nothing to do with where a point is."""
    base_rate: float

    def margins(self, points: Array) -> Array:
        """Each face's log odds of letting each point in, as (points, faces)."""
        return _features(self.space, points) @ self.faces.T

    def chance(self, points: Array) -> Array:
        """The probability that each point is inside."""
        return np.asarray(self.base_rate * expit(self.margins(points)).prod(axis=1))


def fit_region(space: Space, points: Array, inside: Mask) -> Region:
    """Add faces one at a time, while each explains more than it costs."""
    kept = np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]
    features, inside = _features(space, points[kept]), inside[kept]
    faces = np.empty((0, features.shape[1]))
    cost, faces, rate = _refined(features, inside, faces)
    while len(faces) < MOST_FACES and inside.any():
        unexplained = ~inside & (expit(features @ faces.T).prod(axis=1) > 0.3)
        if not unexplained.any():
            break
        guesses = _guesses(features, inside, unexplained)
        trial = min((_refined(features, inside, np.vstack([faces, face])) for face in guesses), key=lambda it: it[0])
        if trial[0] + FACE_COST > cost:
            break
        cost, faces, rate = trial
    return Region(space, faces, rate)


def _features(space: Space, points: Array) -> Array:
    bases = (law.basis(unit, 2) for law, unit in zip(space.laws, points.T, strict=True))
    return np.hstack([np.ones((len(points), 1)), *bases])


def _guesses(features: Array, inside: Mask, outside: Mask) -> list[Array]:
    """The two best cuts on one feature, and one along the difference between the two classes' means."""
    count = features.shape[1]
    contrast = features[inside].mean(axis=0) - features[outside].mean(axis=0)
    directions = np.vstack([np.eye(count)[1:], -np.eye(count)[1:], contrast / (np.linalg.norm(contrast) + 1e-12)])
    heights = features @ directions.T
    cuts = heights[inside].min(axis=0)
    cuts[-1] = (heights[inside, -1].mean() + heights[outside, -1].mean()) / 2
    removed = (heights[outside, :-1] < cuts[:-1]).sum(axis=0)
    guesses = []
    for index in (*np.argsort(-removed)[:2], -1):
        sharpness = 3.0 if index == -1 else 10.0
        guesses.append(sharpness * np.r_[0.1 - cuts[index], directions[index, 1:]])
    return guesses


def _refined(features: Array, inside: Mask, faces: Array) -> tuple[float, Array, float]:
    """The least negative log posterior near `faces`, the faces there, and the share let in by chance alone."""

    def cost(parameters: Array) -> tuple[float, Array]:
        weights = parameters[1:].reshape(faces.shape)
        margins = np.column_stack([np.full(len(features), parameters[0]), features @ weights.T])
        log_in = log_expit(margins).sum(axis=1)
        out = np.maximum(-np.expm1(log_in), 1e-12)
        pulls = np.where(inside, -1, np.exp(log_in) / out)[:, None] * expit(-margins)
        slopes = weights[:, 1:]
        by_weight = pulls[:, 1:].T @ features
        by_weight[:, 1:] += 2 * SPARSITY * slopes / (SCALE**2 + slopes**2)
        value = SPARSITY * np.log1p((slopes / SCALE) ** 2).sum() - np.where(inside, log_in, np.log(out)).sum()
        return float(value), np.r_[pulls[:, 0].sum(), by_weight.ravel()]

    best = minimize(cost, np.r_[3.0, faces.ravel()], jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return float(best.fun), best.x[1:].reshape(faces.shape), float(expit(best.x[0]))
