"""Learn a region of the space from points known to be inside or outside it.

The region is an intersection of faces: P(inside) = Π_f sigmoid(w_f·φ(x)), where φ is each factor's basis to degree 2.
A face can thus be a threshold, an oblique plane or an ellipsoid. The prior on w is sparse, and lets a face grow as
sharp as the gap between the points allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from fewruns_designs.arrays import Array, Mask, Positions
from fewruns_designs.inputs.space import Space

MOST_FACES = 6
MOST_POINTS = 1500
FACE_COST = 2.5
SPARSITY = 0.35
SCALE = 0.3


@dataclass(frozen=True)
class Region:
    space: Space
    faces: Array
    """(faces, features). With none, being inside has nothing to do with where a point is."""
    base_rate: float
    """The share of points that chance alone lets in."""
    doubt: Array
    """A square root of the faces' posterior covariance, by Laplace's approximation."""

    def margins(self, points: Array) -> Array:
        """Each face's log odds of letting each point in, as (points, faces)."""
        return _features(self.space, points) @ self.faces.T

    def swapped_margins(self, base: Array, other: Array, subsets: Sequence[Sequence[int]]) -> Array:
        """The least margin at `base` with each subset of factors from `other`, as (subsets, points)."""
        owners = np.repeat(np.arange(-1, self.space.dimension), [1, *(len(law.degrees(2)) for law in self.space.laws)])
        features = _features(self.space, base)
        margins, change = self.faces @ features.T, (_features(self.space, other) - features).T
        taken = (np.isin(owners, subset) for subset in subsets)
        return np.array([(margins + self.faces[:, rows] @ change[rows]).min(axis=0) for rows in taken])

    def chance(self, points: Array) -> Array:
        """The probability that each point is inside."""
        return np.asarray(self.base_rate * expit(self.margins(points)).prod(axis=1))

    def wobble(self, points: Array) -> Array:
        """U, such that U·Uᵀ is the covariance of `chance` between the points."""
        return _pulls(_features(self.space, points), self.faces) * self.chance(points)[:, None] @ self.doubt


class _Fit(NamedTuple):
    cost: float
    faces: Array
    base_rate: float


def fit_region(space: Space, points: Array, inside: Mask) -> Region:
    """Grow the region twice, from thresholds alone and from faces of any kind, and keep the likelier."""
    kept = np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]
    features, inside = _features(space, points[kept]), inside[kept]
    box = _box(features, inside, np.concatenate([[0], *(law.degrees(2) for law in space.laws)]))
    boxes = [_refined(features, inside, box[:size]) for size in range(len(box) + 1)]
    starts = boxes[0], min(boxes, key=lambda fit: fit.cost)
    _, faces, rate = min((_grown(features, inside, start) for start in starts), key=lambda fit: fit.cost)
    chance = expit(features @ faces.T).prod(axis=1)
    scores = _pulls(features, faces) * np.sqrt(chance / np.maximum(1 - chance, 1e-12))[:, None]
    sizes, axes = np.linalg.eigh(scores.T @ scores + np.diag(2 * SPARSITY / (SCALE**2 + faces.ravel() ** 2)))
    return Region(space, faces, rate, axes / np.sqrt(sizes))


def _box(features: Array, inside: Mask, degrees: Positions) -> Array:
    """Thresholds on single factors that leave out no inside point, each removing the most outside points left."""
    axes = np.eye(len(degrees))[degrees == 1]
    directions, left = np.vstack([axes, -axes]), ~inside
    faces: list[Array] = []
    heights = features @ directions.T
    cuts = heights[inside].min(axis=0, initial=np.inf)
    while len(faces) < MOST_FACES and inside.any() and (beyond := (heights < cuts) & left[:, None]).any():
        best = beyond.sum(axis=0).argmax()
        gap = cuts[best] - heights[beyond[:, best], best].max()
        faces.append(np.r_[gap / 2 - cuts[best], directions[best, 1:]] * 4 / (gap + 0.01))
        left = left & ~beyond[:, best]
    return np.reshape(faces, (-1, len(degrees)))


def _grown(features: Array, inside: Mask, best: _Fit) -> _Fit:
    """Add faces along the difference between the two classes' means, while each explains more than it costs."""
    while len(best.faces) < MOST_FACES and inside.any():
        outside = ~inside & (expit(features @ best.faces.T).prod(axis=1) > 0.3)
        if not outside.any():
            break
        near, far = features[inside].mean(axis=0), features[outside].mean(axis=0)
        face = 3 * (near - far) / (np.linalg.norm(near - far) + 1e-12)
        face[0] = -face @ (near + far) / 2
        trial = _refined(features, inside, np.vstack([best.faces, face]))
        if trial.cost >= best.cost:
            break
        best = trial
    return best


def _pulls(features: Array, faces: Array) -> Array:
    """The derivative of log P(inside) in each weight, as (points, faces·features)."""
    return np.asarray(expit(-features @ faces.T)[:, :, None] * features[:, None]).reshape(len(features), faces.size)


def _features(space: Space, points: Array) -> Array:
    bases = (law.basis(unit, 2) for law, unit in zip(space.laws, points.T, strict=True))
    return np.hstack([np.ones((len(points), 1)), *bases])


def _refined(features: Array, inside: Mask, faces: Array) -> _Fit:
    """The least negative log posterior near `faces`."""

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
    return _Fit(best.fun + FACE_COST * len(faces), best.x[1:].reshape(faces.shape), float(expit(best.x[0])))
