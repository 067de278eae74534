"""The default surrogate."""

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.features import encoder_of
from fewruns_designs.gp.likelihood import Likelihood
from fewruns_designs.gp.process import GaussianProcess, Memory
from fewruns_designs.gp.spectrum import Additive, Product
from fewruns_designs.inputs import Space


def fit_spectral(
    space: Space, points: Array, values: Array, *, memory: Memory | None = None, plain: bool = False
) -> GaussianProcess:
    encoder = encoder_of(space)
    free = 8 if space.dimension < 30 else 0
    subset = np.random.default_rng(0).permutation(len(points))[:300]
    terms = [Additive(encoder, free), Product(encoder, free)]
    likelihood = Likelihood(encoder, terms, points[subset], values[subset], warped=not plain)
    best = likelihood.maximise(likelihood.prior.start)
    return GaussianProcess(space, points, values, best.kernel, best.noise, best.theta[-1], {})
