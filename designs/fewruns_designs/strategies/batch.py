"""The one batch selector: greedy choice among candidates, knowing pending, failed and already chosen points."""

import itertools
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from scipy import special
from scipy.spatial.distance import cdist

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space
from fewruns_designs.plans.sobol import sobol_points
from fewruns_designs.strategies.failures import success_chance
from fewruns_designs.strategies.history import History

CANDIDATES = 1024
CAUTION = 12
"""A model is least sure where runs fail, so its pull toward there must be outweighed many times."""
MOST_PENDING = 512
"""A criterion is told of this many pending points, the latest. Older ones still keep new points away."""


class Criterion(Protocol):
    """The worth of a run at each of a fixed set of points."""

    def scores(self) -> Array:
        """One score, zero or more, for each point."""

    def observe(self, index: int) -> None:
        """Allow for a run at this point, whose result is not yet known."""


def select(
    space: Space,
    history: History,
    count: int,
    criteria_at: Callable[[Array], Sequence[Criterion]],
    *,
    rng: np.random.Generator,
    repeats: bool = False,
) -> Array:
    """Up to `count` points, by the sum of the criteria's scores. Fewer means that a finite space is used up.

    With `repeats`, for noisy outputs, a completed point may be chosen again.
    """
    candidates = _candidates(space, history, max(CANDIDATES, 2 * count), rng)
    pending = history.pending[-MOST_PENDING:]
    criteria = criteria_at(np.vstack([candidates, pending]))
    for index, criterion in itertools.product(range(len(pending)), criteria):
        criterion.observe(len(candidates) + index)

    embedded = space.embed(candidates)
    barred = {point.tobytes() for point in (history.failed if repeats else history.taken)}
    is_open = np.array([point.tobytes() not in barred for point in candidates])
    weights = success_chance(space, history, candidates) ** CAUTION
    gaps = cdist(embedded, space.embed(pending)).min(axis=1, initial=np.inf)
    # A criterion with nothing left to learn would pile a batch up in one corner.
    spacing = 0.5 * np.sqrt(space.dimension / 6) * (count + len(history.taken)) ** (-1 / space.dimension)
    chosen: list[int] = []
    while len(chosen) < count and is_open.any():
        scores = sum(criterion.scores()[: len(candidates)] for criterion in criteria) + 1e-300
        index = int(np.where(is_open, scores * weights * np.minimum(gaps / spacing, 1) ** 4, -1).argmax())
        chosen.append(index)
        is_open[index] = repeats
        gaps = np.minimum(gaps, np.linalg.norm(embedded - embedded[index], axis=1) + 0.5 * spacing * repeats)
        for criterion in criteria:
            criterion.observe(index)
    return candidates[chosen]


def _candidates(space: Space, history: History, size: int, rng: np.random.Generator) -> Array:
    """Sobol' points, half of them pushed toward edges and tails; or all the points of a small finite space."""
    if space.size <= size + len(history.taken):
        return rng.permutation(space.every_point())
    points = sobol_points(space.dimension, size, rng=rng)
    for law, unit in zip(space.laws, points[size // 2 :].T, strict=True):
        if law.ordered and not law.periodic:
            unit[:] = special.ndtr(1.3 * special.ndtri(unit)) if law.has_tail else np.sin(np.pi / 2 * unit) ** 2
    return rng.permutation(np.unique(space.snap(points), axis=0))
