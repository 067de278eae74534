"""One contract, held by every surrogate, and the parts of the default one."""

from functools import cache, partial

import numpy as np
import pytest

from fewruns_designs.chaos import fit_chaos
from fewruns_designs.gp import fit_spectral
from fewruns_designs.gp.features import encoder_of
from fewruns_designs.gp.kriging import fit_kriging
from fewruns_designs.gp.likelihood import Likelihood, Trial
from fewruns_designs.gp.metric import Cauchy, Matern, Metric
from fewruns_designs.gp.spectrum import Additive, Product, Slopes, Spectrum
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.problems import PROBLEMS, cube
from fewruns_designs.sensitivity.intervals import intervals

FITS = {"spectral_gp": fit_spectral, "kriging": fit_kriging, "chaos": partial(fit_chaos, rng=np.random.default_rng(0))}
CUBE = space_of(cube(3, -1, 1))
MIXED = space_of(
    [
        *cube(1, 1, 2),
        {"name": "n", "distribution": "normal", "mean": 0, "std": 1},
        {"name": "c", "distribution": "categorical", "values": ["a", "b", "c"]},
        {"name": "wind", "distribution": "disk", "radius": 1, "axes": ["r", "t"]},
    ]
)


def bilinear(points):
    """Partial variances 1/3, 4/3 and, for the pair x1 and x3, 1."""
    x = 2 * points - 1
    return x[:, 0] + 2 * x[:, 1] + 3 * x[:, 0] * x[:, 2]


def sample(space, size, seed=0):
    return latin_points(space, size, rng=np.random.default_rng(seed))


@cache
def fitted(name):
    points = sample(CUBE, 50)
    return FITS[name](CUBE, points, bilinear(points))


@pytest.mark.parametrize("name", FITS)
def test_the_decomposition_is_the_exact_one(name):
    mean, variance, shares = fitted(name).decompose([[0, 2], [0, 1]])
    assert (mean, variance) == pytest.approx((0, 8 / 3), abs=0.02)
    np.testing.assert_allclose(shares.first, [1 / 8, 4 / 8, 0], atol=0.005)
    np.testing.assert_allclose(shares.total, [4 / 8, 4 / 8, 3 / 8], atol=0.005)
    np.testing.assert_allclose(shares.pairs, [[0, 0, 3 / 8], [0, 0, 0], [3 / 8, 0, 0]], atol=0.005)
    np.testing.assert_allclose([shares.group_first, shares.group_total], [[4 / 8, 5 / 8], [4 / 8, 1]], atol=0.005)


@pytest.mark.parametrize("name", FITS)
def test_predictions_agree_with_the_truth_and_with_swaps(name):
    model, (base, other) = fitted(name), np.random.default_rng(1).random((2, 40, 3))
    mean, std = model.predict(base)
    np.testing.assert_allclose(mean, bilinear(base), atol=0.05)
    assert (std >= 0).all() and model.q2 > 0.999
    swapped = model.swapped(base, other, [(), [1], [0, 2]])
    expected = [mean, model.mean(np.where([0, 1, 0], other, base)), model.mean(np.where([1, 0, 1], other, base))]
    np.testing.assert_allclose(swapped, expected, atol=1e-5)


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("seed", range(3))
def test_results_that_are_pure_chance_give_ordered_and_unsure_indices(name, seed):
    rng = np.random.default_rng(seed)
    model = FITS[name](MIXED, sample(MIXED, 12 + 6 * seed, seed), rng.standard_normal(12 + 6 * seed))
    _, variance, shares = model.decompose()
    lower, upper = intervals(shares, variance, model.misfit)
    assert (shares.first >= 0).all() and (shares.first <= shares.total).all() and (shares.total <= 1).all()
    assert shares.first.sum() <= 1
    assert (lower.total <= shares.total).all() and (shares.total <= upper.total).all()
    assert (upper.total - lower.total).max() > 0.2


def test_the_likelihoods_gradient_is_the_slope_of_its_cost():
    encoder, points, rng = encoder_of(MIXED), sample(MIXED, 25), np.random.default_rng(0)
    terms = [Additive(Spectrum(encoder, 3)), Additive(Slopes(encoder)), Product(encoder, 2)]
    terms += [Metric(encoder, Matern, 1), Metric(encoder, Cauchy, 2)]
    likelihood = Likelihood(encoder, terms, points, np.exp(points.sum(axis=1)), warped=True)
    theta = likelihood.prior.start + 0.2 * rng.standard_normal(len(likelihood.prior.start))
    steps = 1e-5 * np.eye(len(theta))
    slopes = [(Trial(likelihood, theta + step).cost - Trial(likelihood, theta - step).cost) / 2e-5 for step in steps]
    np.testing.assert_allclose(Trial(likelihood, theta).derivatives[0], slopes, atol=1e-3)


@pytest.mark.parametrize("size", range(20, 81, 5))
def test_a_power_law_is_fitted_at_every_size(size):
    space = space_of(cube(3, 1, 2))
    points = sample(space, size + 200, size)
    x = space.to_values(points)
    values = x[:, 0] * x[:, 1] ** 3 / x[:, 2]
    model = fit_spectral(space, points[:size], values[:size])
    assert np.std(model.mean(points[size:]) - values[size:]) < 0.02 * values.std()


def test_an_oblique_ridge_is_found():
    space = space_of(cube(6))
    points = sample(space, 360)
    values = 1 / (1 + 4 * (points @ [1, -1, 1, 0.5, -0.5, 0] - 0.5) ** 2)
    model = fit_spectral(space, points[:60], values[:60])
    assert np.std(model.mean(points[60:]) - values[60:]) < 0.1 * values.std()


def test_thousands_of_runs_are_all_used():
    problem, rng = PROBLEMS["ishigami"], np.random.default_rng(0)
    space, points = space_of(problem.inputs), rng.random((4000, 3))
    model = fit_spectral(space, points, problem.model(space.to_values(points)) + rng.standard_normal(4000))
    shares = model.decompose().shares
    np.testing.assert_allclose([shares.first, shares.total], [problem.first, problem.total], atol=0.012)
    assert model.noise_variance == pytest.approx(1, rel=0.15)
