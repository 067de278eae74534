"""Each estimator against an independent one, and each closed form against refits."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, lars_path

from fewruns_designs.chaos.descents import boosting, partial_least_squares
from fewruns_designs.chaos.lars import lars
from fewruns_designs.chaos.solvers import least_squares, monte_carlo, principal_components, shrinkage

RNG = np.random.default_rng(0)
DESIGN = RNG.standard_normal((30, 60)) + 0.5 * RNG.standard_normal(60)
VALUES = 3 + 0.6 ** np.arange(30) @ DESIGN + 0.05 * RNG.standard_normal(60)


def fitted(solution):
    return solution.coefficients[0] + solution.coefficients[1:] @ DESIGN


def left_out(design):
    others = ~np.eye(60, dtype=bool)
    fits = [LinearRegression().fit(design.T[kept], VALUES[kept]) for kept in others]
    return VALUES - [fit.predict(row[None])[0] for fit, row in zip(fits, design.T, strict=True)]


def test_least_squares_and_its_leave_one_out_residuals():
    solution = least_squares(DESIGN, VALUES)
    np.testing.assert_allclose(fitted(solution), LinearRegression().fit(DESIGN.T, VALUES).predict(DESIGN.T))
    np.testing.assert_allclose(solution.residuals, left_out(DESIGN))


def test_lars_keeps_the_start_of_scikit_learns_path():
    solution, centred = lars(DESIGN, VALUES), DESIGN.T - DESIGN.mean(axis=1)
    order = lars_path(centred / np.linalg.norm(centred, axis=0), VALUES - VALUES.mean(), method="lar")[1]
    kept = np.flatnonzero(solution.coefficients[1:])
    assert 5 < len(kept) < 25 and set(kept) == set(order[: len(kept)])
    np.testing.assert_allclose(fitted(solution), LinearRegression().fit(DESIGN[kept].T, VALUES).predict(DESIGN[kept].T))
    np.testing.assert_allclose(solution.residuals, left_out(DESIGN[kept]))


def test_principal_components_are_scikit_learns():
    scores, ours = PCA().fit_transform(DESIGN.T), fitted(principal_components(DESIGN, VALUES))
    theirs = [LinearRegression().fit(scores[:, :k], VALUES).predict(scores[:, :k]) for k in range(1, 31)]
    assert np.abs(theirs - ours).max(axis=1).min() < 1e-9


def test_partial_least_squares_is_scikit_learns():
    noisy = VALUES + 0.5 * np.random.default_rng(1).standard_normal(60)
    ours = fitted(partial_least_squares(DESIGN, noisy))
    theirs = [PLSRegression(k, scale=False).fit(DESIGN.T, noisy).predict(DESIGN.T) for k in range(1, 12)]
    assert np.abs(theirs - ours).max(axis=1).min() < 1e-6


def test_boosting_finds_the_large_coefficients():
    np.testing.assert_allclose(boosting(DESIGN, VALUES).coefficients[:5], [3, 1, 0.6, 0.36, 0.216], atol=0.04)


def test_shrinkage_scales_the_monte_carlo_averages_by_their_certainty():
    products = DESIGN * (VALUES - VALUES.mean())
    means, variances = products.mean(axis=1), products.var(axis=1, ddof=1) / 60
    assert monte_carlo(DESIGN, VALUES).coefficients[1:] == pytest.approx(means)
    assert shrinkage(DESIGN, VALUES).coefficients[1:] == pytest.approx(means**3 / (means**2 + variances))
