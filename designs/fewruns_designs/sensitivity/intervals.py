"""95% intervals for indices, from how far the surrogate is from the truth."""

from typing import NamedTuple

import numpy as np

from fewruns_designs.shares import Decomposition, Shares
from fewruns_designs.surrogate import Surrogate


class Intervals(NamedTuple):
    lower: Shares
    upper: Shares


def intervals(model: Surrogate, decomposition: Decomposition) -> Intervals:
    variance = max(decomposition.variance, 1e-300)
    missed = model.error_variance / (variance + model.error_variance)
    scatter = (model.error_variance + model.noise_variance) / variance / len(model.values)
    lower, upper = [], []
    for share in decomposition.shares:
        sampling = 6 * np.sqrt(share * (1 - share) * scatter)
        lower.append(np.clip(share - sampling - missed * share, 0, 1))
        upper.append(np.clip(share + sampling + missed * (1 - share), 0, 1))
    return Intervals(Shares(*lower), Shares(*upper))
