"""95% intervals for indices, from how far the surrogate is from the truth.

Let u be the share of the variance that the surrogate misses, ν the noise over its variance, and n the runs. An index S
scatters by a multiple of √(S·(1 − S)·(u or ν)/n), since its influence function has variance 4·S·(1 − S). And what is
missed belongs to some inputs, which takes a multiple of u·S from any index and adds one of u·(1 − S) to totals.
The multiples allow for u being itself uncertain, and were set on the scorecard's published and tuning problems.
"""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.shares import Shares
from fewruns_designs.surrogate import Misfit

LOSS = 3.0
GAINS = (0.25, 1.0, 0.3, 0.55, 1.0)
"""In the order of `Shares`: first, total, pairs, then the groups' first and total."""
USUAL_LEVERAGE = 4
"""The multiples allow for this much already."""
LEAST = 0.0005
"""No half-width is smaller: rounding, and the rules above, are not to be trusted further."""


class Intervals(NamedTuple):
    lower: Shares
    upper: Shares


def intervals(shares: Shares, variance: Array | float, misfit: Misfit) -> Intervals:
    variance = np.maximum(variance, 1e-300)
    lower, upper, floor = [], [], LEAST + misfit.sampling
    gains = [max(GAINS)] * len(GAINS) if misfit.truncated else GAINS
    # With few runs a campaign stops on its luckiest fit, so those get more room.
    caution = 1.8 * (1 + (50 / misfit.runs) ** 2) * max(misfit.leverage / USUAL_LEVERAGE, 1)
    for share, gain in zip(shares, gains, strict=True):
        shape = np.shape(variance) + (1,) * (share.ndim - np.ndim(variance))
        missed = np.reshape(misfit.error / (variance + misfit.error), shape)
        noise = np.reshape(np.minimum(misfit.noise / variance, 1e6), shape) / misfit.runs
        spread = share * (1 - share)
        by_error = (spread + 0.3 * missed) * missed * caution / misfit.runs
        scatter = np.sqrt(by_error + 18 * (spread + 2 * noise) * noise)
        lower.append(np.clip(share - scatter - floor - LOSS * missed * share, 0, 1))
        upper.append(np.clip(share + scatter + floor + gain * missed * (1 - share), 0, 1))
    return Intervals(Shares(*lower), Shares(*upper))
