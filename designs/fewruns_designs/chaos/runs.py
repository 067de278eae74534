"""Results made ready for a solver: standardised, with the repeats of a point averaged."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs import Space


class Runs(NamedTuple):
    points: Array
    """Distinct, in a random order that does not depend on the order in which they came."""
    values: Array
    """(mean result − centre) / scale."""
    rows: Positions
    """Where each of the original runs went."""
    centre: float
    scale: float
    noise: float
    """The variance among repeats, in the units of `values`."""

    @classmethod
    def of(cls, space: Space, points: Array, values: Array, rng: np.random.Generator) -> "Runs":
        keys = np.round(space.snap(points) * 2**32).astype(np.uint64) @ rng.integers(
            2**63, size=space.dimension, dtype=np.uint64
        )
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        order = rng.permutation(len(firsts))
        rows = np.argsort(order)[rows]
        centre = float(values.mean())
        scale = float(np.abs(values - centre).max()) or 1.0
        standard = (values - centre) / scale
        means = np.bincount(rows, standard) / np.bincount(rows)
        noise = np.sum((standard - means[rows]) ** 2) / max(len(rows) - len(means), 1)
        return cls(points[firsts[order]], means, rows, centre, scale, float(noise))

    def first(self, size: int) -> "Runs":
        """A random subset of the distinct runs, if there are more than `size`. Its `rows` no longer apply."""
        return self._replace(points=self.points[:size], values=self.values[:size])
