"""Weighted points that integrate under the inputs' laws, even where the variance sits in a tail or a rare category."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from fewruns_designs.arrays import Array, frozen
from fewruns_designs.inputs import Law
from fewruns_designs.plans.sobol import integration_points, sobol_points

WIDTH = 2.0
"""Some points have all their normal scores this many times wider, for products of heavy-tailed inputs."""


class Cubature(NamedTuple):
    points: Array
    weights: Array


@lru_cache(maxsize=8)
def cubature(laws: Sequence[Law], size: int) -> Cubature:
    """`size` Sobol' points, then for each law with rare values, a few more that take those values; then wide ones.

    A point weighs by its density under the laws over that under the whole mixture: Veach's balance heuristic.
    """
    rare = {column: law.rare for column, law in enumerate(laws) if law.rare}
    each = 1 << max((size // max(4 * len(rare), 1)).bit_length() - 1, 3)
    counts = {column: values.count(each) for column, values in rare.items()}
    extra = sobol_points(len(laws), sum(counts.values()), rng=np.random.default_rng(1))
    for column, block in zip(rare, np.split(extra, np.cumsum(list(counts.values()), dtype=int)), strict=False):
        block[block[:, column].argsort(), column] = rare[column].spread(len(block))
    tails = [law.has_tail for law in laws]
    wide = sobol_points(len(laws), size // 4 * any(tails), rng=np.random.default_rng(2))
    wide[:, tails] = ndtr(np.clip(WIDTH * ndtri(wide[:, tails]), -7, 7))
    points = frozen(np.vstack([integration_points(len(laws), size), extra, wide]))
    log_ratios = (ndtri(points[:, tails]) ** 2 * (1 - WIDTH**-2) / 2 - np.log(WIDTH)).sum(axis=1)
    density = size + len(wide) * np.exp(np.minimum(log_ratios, 600))
    for column, values in rare.items():
        density += counts[column] * values.ratio(points[:, column])
    return Cubature(points, 1 / density / np.sum(1 / density))
