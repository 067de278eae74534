"""Fill the space, with no model."""

import numpy as np
from scipy.spatial.distance import cdist

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space
from fewruns_designs.plans.sobol import sobol_points
from fewruns_designs.strategies.failures import success_chance
from fewruns_designs.strategies.history import History

CROWDED = 300
"""Beyond this many runs, fresh Sobol' points fill as well as a search for gaps."""
CHOICES = 8


def filling_points(space: Space, history: History, count: int, *, rng: np.random.Generator) -> Array:
    """Each point is the farthest from all others among a few candidates: among many, it would hug the edges."""
    taken = history.taken
    searching = len(taken) + count <= CROWDED
    candidates = _open_points(space, history, (CHOICES if searching else 1) * count, rng)
    if not searching or not len(candidates):
        return candidates[:count]
    embedded = space.embed(candidates)
    gaps = cdist(embedded, space.embed(taken)).min(axis=1, initial=np.inf)
    chosen = []
    for group in np.array_split(np.arange(len(candidates)), min(count, len(candidates))):
        chosen.append(group[gaps[group].argmax()])
        gaps = np.minimum(gaps, np.linalg.norm(embedded - embedded[chosen[-1]], axis=1))
    return candidates[chosen]


def _open_points(space: Space, history: History, size: int, rng: np.random.Generator) -> Array:
    """Distinct points that have not been run, those that are likely to fail only if there are too few others."""
    wanted = size * (8 if len(history.failed) else 1)
    if np.isfinite(space.size):
        taken = history.taken
        small = space.size <= 4 * (wanted + len(taken))
        drawn = rng.permutation(space.every_point()) if small else sobol_points(space.dimension, 4 * wanted, rng=rng)
        _, firsts = np.unique(np.vstack([taken, space.snap(drawn)]), axis=0, return_index=True)
        points = space.snap(drawn[np.sort(firsts[firsts >= len(taken)]) - len(taken)])[:wanted]
    else:
        points = space.snap(sobol_points(space.dimension, wanted, rng=rng))
    risky = success_chance(space, history, points) < 0.7
    return points[np.argsort(risky, kind="stable")[:size]]
