"""Shapley values of the horizontal and vertical coordinates of a point that is uniform on a disk.

The two are not independent, so they have no Sobol' indices. With S_i = Var(E[f | x_i]) / Var(f), the first's Shapley
value is (1 + S₁ − S₂)/2, and the two add up to 1.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from fewruns_designs.arrays import Array

CHORDS = 48


def disk_shapley(function: Callable[[Array], Array]) -> tuple[float, float]:
    """`function` takes points of the unit disk, as (points, 2)."""
    # One coordinate has the semicircle law, and the other is uniform on the chord through it.
    positions, masses = special.roots_chebyu(CHORDS)
    along, weights = special.roots_legendre(CHORDS)
    masses, weights = masses / masses.sum(), weights / weights.sum()
    plane = np.column_stack([np.repeat(positions, CHORDS), np.outer(np.sqrt(1 - positions**2), along).ravel()])
    explained = []
    for points in (plane, plane[:, ::-1]):
        values = function(points).reshape(CHORDS, CHORDS)
        centred = values - masses @ values @ weights
        explained.append(masses @ (centred @ weights) ** 2 / max(masses @ centred**2 @ weights, 1e-300))
    horizontal = float(1 + explained[0] - explained[1]) / 2
    return horizontal, 1 - horizontal
