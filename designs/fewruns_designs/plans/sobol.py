"""Scrambled Sobol' points."""

from functools import lru_cache

import numpy as np
from scipy.stats import qmc

from fewruns_designs.arrays import Array, frozen


def sobol_points(dimension: int, size: int, *, rng: np.random.Generator) -> Array:
    """The first `size` points of one scrambling, as (size, dimension)."""
    engine = qmc.Sobol(dimension, rng=int(rng.integers(2**63)))
    return np.asarray(engine.random_base2(max(size - 1, 0).bit_length())[:size] + 2.0**-31)


@lru_cache(maxsize=8)
def integration_points(dimension: int, size: int) -> Array:
    """The same points on every call, so that an integral depends on its integrand alone."""
    return frozen(sobol_points(dimension, size, rng=np.random.default_rng(0)))
