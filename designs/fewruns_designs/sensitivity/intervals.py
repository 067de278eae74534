"""95% intervals for indices, from how far the surrogate is from the truth.

Let u be the share of the variance that the surrogate misses, ν the noise over its variance, and n the runs. An index S
scatters by a multiple of √(S·(1 − S)·(u or ν)/n), since its influence function has variance 4·S·(1 − S). And what is
missed belongs to some inputs, which takes up to u·S from any index and adds up to u·(1 − S), mostly to totals.
The multiples were set on the scorecard's published and tuning problems.
"""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.shares import Shares
from fewruns_designs.surrogate import Misfit

LOSS = 0.8
GAINS = (0.1, 0.55, 0.15, 0.3, 0.55)
"""In the order of `Shares`: first, total, pairs, then the groups' first and total."""
LEAST = 0.0005
"""No half-width is smaller: rounding, and the rules above, are not to be trusted further."""


class Intervals(NamedTuple):
    lower: Shares
    upper: Shares


def intervals(shares: Shares, variance: Array | float, misfit: Misfit) -> Intervals:
    variance = np.maximum(variance, 1e-300)
    lower, upper, floor = [], [], LEAST + misfit.sampling
    loss, gains = (1, [1.0] * len(GAINS)) if misfit.truncated else (LOSS, GAINS)
    for share, gain in zip(shares, gains, strict=True):
        shape = np.shape(variance) + (1,) * (share.ndim - np.ndim(variance))
        missed = np.reshape(misfit.error / (variance + misfit.error), shape)
        noise = np.reshape(np.minimum(misfit.noise / variance, 1e6), shape) / misfit.runs
        spread = share * (1 - share)
        scatter = np.sqrt(7 * (spread + missed / 2) * missed / misfit.runs + 18 * (spread + 2 * noise) * noise)
        lower.append(np.clip(share - scatter - floor - loss * missed * share, 0, 1))
        upper.append(np.clip(share + scatter + floor + gain * missed * (1 - share), 0, 1))
    return Intervals(Shares(*lower), Shares(*upper))
