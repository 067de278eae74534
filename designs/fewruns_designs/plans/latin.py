"""Latin hypercubes, spread out. On a disk the factors are ρ² and θ, so this is a Latin cylinder."""

import numpy as np
from scipy.spatial.distance import cdist

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space

LARGEST_OPTIMISED = 500
ROUNDS = 400


def latin_points(space: Space, size: int, *, rng: np.random.Generator) -> Array:
    """One point in each of `size` equally likely slices of every factor, as (size, factors)."""
    ranks = rng.permuted(np.tile(np.arange(size), (space.dimension, 1)), axis=1).T
    points = (ranks + rng.random(ranks.shape)) / max(size, 1)
    if 2 < size <= LARGEST_OPTIMISED and space.dimension > 1:
        _spread(space, points, rng)
    return space.snap(points)


def _spread(space: Space, points: Array, rng: np.random.Generator) -> None:
    """Lower Σ distance⁻⁴, a smooth maximin, by exchanging two points' values of one factor at a time."""

    def gaps(column: int) -> Array:
        law = space.laws[column]
        unit = law.snap(points[:, column])[:, None]
        gap = cdist(unit, unit, "cityblock")
        return np.asarray((np.minimum(gap, 1 - gap) if law.periodic else gap if law.ordered else gap > 0) ** 2.0)

    size = len(points)
    squares = sum(map(gaps, range(space.dimension)), np.diag(np.full(size, np.inf))) + 1e-6
    for column in rng.integers(space.dimension, size=min(ROUNDS, 4 * size * space.dimension)):
        energy = (squares**-2).sum(axis=1)
        row = rng.choice(size, p=energy / energy.sum())
        gap = gaps(column)
        rest = squares - gap
        # Entry [j, k]: the energy between point k and the two points, once `row` and j have exchanged values.
        exchanged = (rest[row] + gap) ** -2 + (rest + gap[row]) ** -2
        exchanged[:, row] = exchanged[np.arange(size), np.arange(size)] = 0
        gain = energy[row] + energy - 2 * squares[row] ** -2 - exchanged.sum(axis=1)
        gain[row] = 0
        other = int(gain.argmax())
        points[[row, other], column] = points[[other, row], column]
        squares = rest + gaps(column)
