"""The peers. Each takes a space, points of its unit cube and their values, and gives first-order and total indices."""

import math
import warnings
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.scorecard.problems import pick_and_freeze

BASE_POINTS = 8192
MOST_TERMS = 3000


class Estimate(NamedTuple):
    first: np.ndarray
    total: np.ndarray


def standard(space, points):
    """Uniform inputs on [−1, 1], and normal scores for the others."""
    return np.column_stack([law.standard(unit) for law, unit in zip(space.laws, points.T, strict=True)])


def openturns_lars(space, points, values):
    """LARS with corrected leave-one-out and q-norm 0.75. The degree rises until that error thrice fails to fall."""
    import openturns as ot

    ot.Log.Show(ot.Log.NONE)
    ot.TBB.Disable()
    laws = [ot.Uniform(-1, 1) if law.bounded else ot.Normal() for law in space.laws]
    families = [ot.LegendreFactory() if law.bounded else ot.HermiteFactory() for law in space.laws]
    order = ot.HyperbolicAnisotropicEnumerateFunction(space.dimension, 0.75)
    basis = ot.OrthogonalProductPolynomialFactory(families, order)
    x, y = ot.Sample(standard(space, points)), ot.Sample(values[:, None])
    best, least, misses = None, math.inf, 0
    for degree in range(1, 15):
        size = order.getBasisSizeFromTotalDegree(degree)
        if size > MOST_TERMS or misses == 3:
            break
        selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
        algorithm = ot.FunctionalChaosAlgorithm(
            x, y, ot.JointDistribution(laws), ot.FixedStrategy(basis, size), ot.LeastSquaresStrategy(selection)
        )
        algorithm.run()
        result = algorithm.getResult()
        error = min(result.getErrorHistory(), default=math.inf)
        best, least, misses = (result, error, 0) if best is None or error < least else (best, least, misses + 1)
    indices, columns = ot.FunctionalChaosSobolIndices(best), range(space.dimension)
    return Estimate(
        *(np.array([get(i) for i in columns]) for get in (indices.getSobolIndex, indices.getSobolTotalIndex))
    )


def scaled(space, points):
    """About the unit cube, with three standard deviations to each side for normal scores."""
    return (standard(space, points) / [1 if law.bounded else 3 for law in space.laws] + 1) / 2


def sklearn_gp(space, points, values, *, smooth):
    """One length for each input, a noise term and one start."""
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

    lengths = np.ones(space.dimension), (1e-2, 1e3)
    kernel = ConstantKernel() * (RBF(*lengths) if smooth else Matern(*lengths, nu=2.5)) + WhiteKernel(1e-4, (1e-10, 1))
    with warnings.catch_warnings(action="ignore"):
        model = GaussianProcessRegressor(kernel, normalize_y=True).fit(scaled(space, points), values)
    return Estimate(*pick_and_freeze(lambda x: model.predict(scaled(space, x)), space.dimension, BASE_POINTS, 0))


def botorch_model(space, points, values):
    """The default SingleTaskGP, fitted."""
    import torch
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.set_num_threads(1)
    torch.manual_seed(0)
    with warnings.catch_warnings(action="ignore"):
        latent = (values - values.mean()) / values.std()
        model = SingleTaskGP(torch.tensor(scaled(space, points)), torch.tensor(latent[:, None]))
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    return model


def botorch(space, points, values):
    import gpytorch
    import torch

    model = botorch_model(space, points, values)

    def mean(x):
        with torch.no_grad(), gpytorch.settings.skip_posterior_variances():
            blocks = torch.tensor(scaled(space, x)).split(1024)
            return np.concatenate([model(block).mean.numpy() for block in blocks])

    return Estimate(*pick_and_freeze(mean, space.dimension, BASE_POINTS, 0))


RIVALS = {
    "openturns_lars": openturns_lars,
    "sklearn_matern": partial(sklearn_gp, smooth=False),
    "sklearn_rbf": partial(sklearn_gp, smooth=True),
    "botorch": botorch,
}
