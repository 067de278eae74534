"""One contract, held by every input law."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.plans.sobol import sobol_points

# Each law, with its mean and standard deviation from a textbook.
LAWS = [
    ({"distribution": "uniform", "lower": 0.1, "upper": 0.3}, 0.2, 0.2 / 12**0.5),
    ({"distribution": "loguniform", "lower": 1, "upper": np.e}, np.e - 1, ((np.e**2 - 1) / 2 - (np.e - 1) ** 2) ** 0.5),
    ({"distribution": "normal", "mean": 1e6, "std": 0.01}, 1e6, 0.01),
    ({"distribution": "normal", "mean": 0, "std": 1, "lower": 0}, (2 / np.pi) ** 0.5, (1 - 2 / np.pi) ** 0.5),
    ({"distribution": "normal", "mean": 5, "std": 1, "lower": -100, "upper": 100}, 5, 1),
    ({"distribution": "lognormal", "mean": 500, "std": 270}, 500, 270),
    ({"distribution": "triangular", "lower": 0, "mode": 1, "upper": 4}, 5 / 3, (13 / 18) ** 0.5),
    ({"distribution": "beta", "alpha": 0.5, "beta": 0.5, "lower": 0, "upper": 2}, 1, 0.5**0.5),
    ({"distribution": "beta", "alpha": 2, "beta": 6, "lower": 0, "upper": 1}, 0.25, (1 / 48) ** 0.5),
    ({"distribution": "gamma", "shape": 4, "scale": 2}, 8, 4),
    ({"distribution": "weibull", "shape": 1, "scale": 3}, 3, 3),
    ({"distribution": "gumbel", "mean": 5e4, "std": 7.5e3}, 5e4, 7.5e3),
    ({"distribution": "integer", "lower": 1, "upper": 6}, 3.5, (35 / 12) ** 0.5),
    ({"distribution": "categorical", "values": [0, 1, 2], "weights": [1, 1, 2]}, 1.25, (11 / 16) ** 0.5),
    ({"distribution": "angle"}, 180, 360 / 12**0.5),
]
each_law = pytest.mark.parametrize(("fields", "mean", "std"), LAWS, ids=[law[0]["distribution"] for law in LAWS])


def space_with(fields):
    return space_of([{"name": "x", **fields}])


@each_law
def test_values_have_the_laws_moments(fields, mean, std):
    values = [row["x"] for row in space_with(fields).to_rows((np.arange(200_000)[:, None] + 0.5) / 200_000)]
    assert np.mean(values) == pytest.approx(mean, abs=1e-3 * std)
    assert np.std(values) == pytest.approx(std, rel=2e-3)


@each_law
def test_the_basis_is_orthonormal_and_centred(fields, mean, std):
    law = space_with(fields).laws[0]
    midpoints = (np.arange(120_000) + 0.5) / 120_000
    for (unit, weights), degree, tolerance in ((law.quadrature(7), 6, 1e-5), ((midpoints, 1 / 120_000), 2, 5e-3)):
        basis = np.column_stack([np.ones(len(unit)), law.basis(unit, degree)])
        assert basis.shape[1] == len(law.degrees(degree)) + 1
        np.testing.assert_allclose(basis.T * weights @ basis, np.eye(basis.shape[1]), atol=tolerance)


@each_law
def test_points_survive_the_trip_through_the_users_units(fields, mean, std):
    space = space_with(fields)
    points = space.snap(np.random.default_rng(0).random((200, 1)))
    np.testing.assert_allclose(space.from_rows(space.to_rows(points)), points, atol=1e-7)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(["uniform", "loguniform"]), st.floats(1e-9, 1e9), st.floats(1.0001, 1e6), st.floats(0, 1))
def test_no_value_leaves_its_bounds(distribution, lower, ratio, unit):
    space = space_with({"distribution": distribution, "lower": lower, "upper": lower * ratio})
    assert all(lower <= row["x"] <= lower * ratio for row in space.to_rows(np.array([[0.0], [unit], [1.0]])))


@pytest.mark.parametrize("size", [1, 2, 14, 80, 600])
def test_a_latin_design_has_one_point_in_each_slice(size):
    space = space_of([{"name": f"x{i}", "distribution": "normal", "mean": 0, "std": 1} for i in range(4)])
    points = latin_points(space, size, rng=np.random.default_rng(size))
    assert (np.sort(np.floor(points * size), axis=0) == np.arange(size)[:, None]).all()


def test_a_latin_design_is_better_spread_than_plain_ones():
    space = space_of([{"name": f"x{i}", "distribution": "uniform", "lower": 0, "upper": 1} for i in range(3)])
    plain = [stats.qmc.LatinHypercube(3, rng=seed).random(30) for seed in range(20)]
    ours = latin_points(space, 30, rng=np.random.default_rng(0))
    assert stats.qmc.geometric_discrepancy(ours) > max(map(stats.qmc.geometric_discrepancy, plain))


def test_sobol_designs_advance_their_generator():
    rng = np.random.default_rng(0)
    assert not np.allclose(sobol_points(2, 5, rng=rng), sobol_points(2, 5, rng=rng))
