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
        owners, features = _layout(self.space)[0], _features(self.space, base)
        margins, change = self.faces @ features.T, (_features(self.space, other) - features).T
        taken = (np.isin(owners, subset) for subset in subsets)
        return np.array([(margins + self.faces[:, rows] @ change[rows]).min(axis=0) for rows in taken])

    def chance(self, points: Array) -> Array:
        """The probability that each point is inside."""
        return np.asarray(self.base_rate * expit(self.margins(points)).prod(axis=1))

    def wobble(self, points: Array) -> Array:
        """U, such that U·Uᵀ is the covariance of `chance` between the points."""
        return _pulls(_features(self.space, points), self.faces) * self.chance(points)[:, None] @ self.doubt


def fit_region(space: Space, points: Array, inside: Mask) -> Region:
    """Grow the region twice, from nothing and from the best box of thresholds, and keep the likelier."""
    kept = np.random.default_rng(0).permutation(len(points))[:MOST_POINTS]
    labels = _Labels(space, points[kept], inside[kept])
    box = labels.box()
    boxes = [labels.refined(box[:size]) for size in range(len(box) + 1)]
    starts = boxes[0], min(boxes, key=lambda fit: fit.cost)
    _, faces, rate = min(map(labels.grown, starts), key=lambda fit: fit.cost)
    chance = expit(labels.features @ faces.T).prod(axis=1)
    scores = _pulls(labels.features, faces) * np.sqrt(chance / np.maximum(1 - chance, 1e-12))[:, None]
    sizes, axes = np.linalg.eigh(scores.T @ scores + np.diag(labels.prior(faces)[1].ravel()))
    return Region(space, faces, rate, axes / np.sqrt(np.maximum(sizes, 1e-12)))


class _Fit(NamedTuple):
    cost: float
    faces: Array
    base_rate: float


class _Labels:
    def __init__(self, space: Space, points: Array, inside: Mask) -> None:
        self.features, self.inside = _features(space, points), inside
        owners, self.degrees = _layout(space)
        # Features of one factor and degree share a penalty, so that neither 0° nor the labels' order matters.
        _, self.starts, self.groups, sizes = np.unique(3 * owners + self.degrees, True, True, True)
        self.penalties = SPARSITY * np.sqrt(sizes) * (self.degrees[self.starts] > 0)

    def prior(self, faces: Array) -> tuple[float, Array]:
        """The negative log prior, and its derivative in each weight over that weight."""
        squares = SCALE**2 + np.add.reduceat(faces**2, self.starts, axis=1)
        cost = FACE_COST * len(faces) + float((np.log(squares / SCALE**2) * self.penalties).sum())
        return cost, (2 * self.penalties / squares)[:, self.groups]

    def box(self) -> Array:
        """Thresholds on single factors that leave out no inside point, each removing the most outside points left."""
        axes = np.eye(len(self.degrees))[self.degrees == 1]
        directions, left = np.vstack([axes, -axes]), ~self.inside
        heights = self.features @ directions.T
        cuts = heights[self.inside].min(axis=0)
        faces: list[Array] = []
        while len(faces) < MOST_FACES and (beyond := (heights < cuts) & left[:, None]).any():
            best = beyond.sum(axis=0).argmax()
            gap = cuts[best] - heights[beyond[:, best], best].max()
            faces.append(np.r_[gap / 2 - cuts[best], directions[best, 1:]] * 4 / (gap + 0.01))
            left = left & ~beyond[:, best]
        return np.reshape(faces, (-1, len(self.degrees)))

    def grown(self, best: _Fit) -> _Fit:
        """Add faces along the difference between the two classes' means, while each explains more than it costs."""
        while len(best.faces) < MOST_FACES:
            outside = ~self.inside & (expit(self.features @ best.faces.T).prod(axis=1) > 0.3)
            if not outside.any():
                break
            near, far = self.features[self.inside].mean(axis=0), self.features[outside].mean(axis=0)
            face = 3 * (near - far) / (np.linalg.norm(near - far) + 1e-12)
            face[0] = -face @ (near + far) / 2
            trial = self.refined(np.vstack([best.faces, face]))
            if trial.cost >= best.cost:
                break
            best = trial
        return best

    def refined(self, faces: Array) -> _Fit:
        """The least negative log posterior near `faces`. The first parameter is the base rate's log odds."""

        def cost(parameters: Array) -> tuple[float, Array]:
            weights = parameters[1:].reshape(faces.shape)
            margins = np.column_stack([np.full(len(self.features), parameters[0]), self.features @ weights.T])
            log_in = log_expit(margins).sum(axis=1)
            out = np.maximum(-np.expm1(log_in), 1e-12)
            pulls = np.where(self.inside, -1, np.exp(log_in) / out)[:, None] * expit(-margins)
            penalty, stiffness = self.prior(weights)
            by_weight = pulls[:, 1:].T @ self.features + stiffness * weights
            value = penalty - np.where(self.inside, log_in, np.log(out)).sum()
            return float(value), np.r_[pulls[:, 0].sum(), by_weight.ravel()]

        best = minimize(cost, np.r_[3.0, faces.ravel()], jac=True, method="L-BFGS-B", options={"maxiter": 150})
        return _Fit(best.fun, best.x[1:].reshape(faces.shape), float(expit(best.x[0])))


def _features(space: Space, points: Array) -> Array:
    bases = (law.basis(unit, 2) for law, unit in zip(space.laws, points.T, strict=True))
    return np.hstack([np.ones((len(points), 1)), *bases])


def _layout(space: Space) -> tuple[Positions, Positions]:
    """Each feature's factor and degree. The constant comes first."""
    degrees = [np.zeros(1, np.intp), *(law.degrees(2) for law in space.laws)]
    return np.repeat(np.arange(-1, space.dimension), list(map(len, degrees))), np.concatenate(degrees)


def _pulls(features: Array, faces: Array) -> Array:
    """The derivative of log P(inside) in each weight, as (points, faces·features)."""
    return np.asarray(expit(-features @ faces.T)[:, :, None] * features[:, None]).reshape(len(features), faces.size)
