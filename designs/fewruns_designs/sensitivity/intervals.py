"""95% intervals for indices, from how far the surrogate is from the truth."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.shares import Shares
from fewruns_designs.surrogate import Misfit


class Intervals(NamedTuple):
    lower: Shares
    upper: Shares


def intervals(shares: Shares, variance: Array | float, misfit: Misfit) -> Intervals:
    """Call it as `intervals(decomposition.shares, decomposition.variance, model.misfit)`."""
    variance = np.maximum(variance, 1e-300)
    lower, upper = [], []
    for share in shares:
        shape = np.shape(variance) + (1,) * (share.ndim - np.ndim(variance))
        missed = np.reshape(misfit.error / (variance + misfit.error), shape)
        scatter = np.reshape((misfit.error + misfit.noise) / variance / misfit.runs, shape)
        sampling = 6 * np.sqrt(share * (1 - share) * scatter) + 0.001
        lower.append(np.clip(share - sampling - missed * share, 0, 1))
        upper.append(np.clip(share + sampling + missed * (1 - share), 0, 1))
    return Intervals(Shares(*lower), Shares(*upper))
