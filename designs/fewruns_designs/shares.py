"""Sobol' indices as arrays."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array


class Shares(NamedTuple):
    """Shares of a variance. For a series, each array has a leading axis of steps."""

    first: Array
    total: Array
    pairs: Array
    """(factors, factors), symmetric with a zero diagonal: each pair's interaction alone."""
    group_first: Array
    """The variance that a group explains by itself, interactions within it included."""
    group_total: Array

    def consistent(self) -> "Shares":
        """Project estimates onto 0 ≤ first ≤ total ≤ 1 and Σ first ≤ 1."""
        first = np.clip(self.first, 0, 1)
        first = first / np.maximum(first.sum(axis=-1, keepdims=True) * (1 + 1e-14), 1)
        total = np.clip(self.total, first, 1)
        room = total - first
        pairs = np.clip(self.pairs, 0, np.minimum.outer(room, room) if room.ndim == 1 else 1)
        group_first = np.clip(self.group_first, 0, 1)
        return Shares(first, total, pairs, group_first, np.clip(self.group_total, group_first, 1))


class Decomposition(NamedTuple):
    mean: float
    variance: float
    shares: Shares
