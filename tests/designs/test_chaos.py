"""Fitted chaos models, against exact indices and OpenTURNS."""

import numpy as np
import openturns as ot
import pytest

from fewruns_designs.chaos import fit_chaos
from fewruns_designs.chaos.regression import SOLVERS
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.smolyak import smolyak_grid
from fewruns_designs.problems import PROBLEMS, cube

SQUARE = space_of(cube(2))
DISK = {"name": "d", "distribution": "disk", "radius": 1, "axes": ["r", "t"], "unit": "radians"}


def fit(space, points, values, **options):
    return fit_chaos(space, points, values, rng=np.random.default_rng(0), **options)


def sample(space, size, seed=0):
    return space.snap(np.random.default_rng(seed).random((size, space.dimension)))


def runs_of(name, size, seed=0):
    space = space_of(PROBLEMS[name].inputs)
    points = sample(space, size, seed)
    return space, points, PROBLEMS[name].model(space.to_values(points))


def test_least_squares_gives_openturns_indices():
    space, points, values = runs_of("ishigami", 150)
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * 3)
    law = ot.JointDistribution([ot.Uniform(0, 1)] * 3)
    peer = ot.FunctionalChaosAlgorithm(
        points, values[:, None], law, ot.FixedStrategy(basis, 56), ot.LeastSquaresStrategy()
    )
    peer.run()
    theirs = ot.FunctionalChaosSobolIndices(peer.getResult())
    shares = fit(space, points, values, solver="least_squares", degree=5).decompose([[0, 2]]).shares
    assert shares.first == pytest.approx([theirs.getSobolIndex(i) for i in range(3)])
    assert shares.total == pytest.approx([theirs.getSobolTotalIndex(i) for i in range(3)])
    assert shares.pairs[0, 2] == pytest.approx(theirs.getSobolIndex([0, 2]))
    assert shares.group_first[0] == pytest.approx(theirs.getSobolGroupedIndex([0, 2]))
    assert shares.group_total[0] == pytest.approx(theirs.getSobolGroupedTotalIndex([0, 2]))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("offset", "scale", "bagging"), [(1e9, 1, None), (0, 1e-12, "mean"), (0, 1, "median")])
def test_every_solver_finds_a_plane_at_any_offset_and_scale(solver, offset, scale, bagging):
    points = sample(SQUARE, 200)
    model = fit(SQUARE, points, offset + scale * points @ [1, 2], solver=solver, degree=2, bagging=bagging)
    tolerance = 0.1 if solver in ("monte_carlo", "shrinkage") else 1e-4
    assert model.decompose().shares.first == pytest.approx([0.2, 0.8], abs=tolerance)
    assert model.q2 > 1 - tolerance


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("size", [2, 4])
def test_a_handful_of_runs_gives_a_model_that_admits_its_error(solver, size):
    space, points, values = runs_of("sobol_g", size)
    model = fit(space, points, values, solver=solver)
    assert np.isfinite(model.predict(points)).all() and model.error_variance > 0.2 * values.var()


def test_terms_name_their_factors():
    points = sample(SQUARE, 20)
    x = 2 * points - 1
    terms = fit(SQUARE, points, 5 + 2 * x[:, 1] + x[:, 0] * x[:, 1]).terms()[:3]
    assert [degrees for degrees, _ in terms] == [{}, {"x2": 1}, {"x1": 1, "x2": 1}]
    assert [value for _, value in terms] == pytest.approx([5, 2 / 3**0.5, 1 / 3])


def test_categories_integers_and_disks_have_their_exact_shares():
    category = {"name": "c", "distribution": "categorical", "values": ["b", "c", "a"]}
    space = space_of([category, {"name": "k", "distribution": "integer", "lower": 0, "upper": 2}, DISK])
    points = sample(space, 80)
    c, k, r, t = space.to_values(points).T
    model = fit(space, points, c + k**2 + r * np.cos(t))
    _, variance, shares = model.decompose()
    assert shares.first * variance == pytest.approx([2 / 3, 26 / 9, 0, 2 / 9], abs=1e-9)
    assert shares.pairs[2, 3] * variance == pytest.approx(1 / 36)


def test_the_centre_of_a_disk_has_one_value():
    space = space_of([DISK])
    points = sample(space, 40)
    model = fit(space, points, 1 + np.cos(2 * np.pi * points[:, 1]))
    assert model.mean(np.array([[0, 0], [0, 0.3], [0, 0.5]])) == pytest.approx(1)


def test_repeats_give_the_noise_and_do_not_flatter_the_fit():
    rng, points = np.random.default_rng(1), np.tile(sample(SQUARE, 40), (4, 1))
    noisy = fit(SQUARE, points, points[:, 0] + 0.1 * rng.standard_normal(160))
    assert noisy.noise_variance == pytest.approx(0.01, rel=0.3) and noisy.error_variance < 0.003
    assert fit(SQUARE, points, np.tile(rng.standard_normal(40), 4)).q2 < 0.1


def test_the_order_of_the_runs_does_not_matter():
    space, points, values = runs_of("sobol_g", 37)
    one, other = fit(space, points, values), fit(space, points[::-1], values[::-1])
    assert one.held_out == pytest.approx(other.held_out[::-1])


def test_the_stated_error_is_not_below_the_real_one():
    _, points, values = runs_of("sobol_g", 4000, seed=99)
    models = [fit(*runs_of("sobol_g", 40, seed)) for seed in range(6)]
    assert 0.9 < np.median([model.error_variance / np.mean((model.mean(points) - values) ** 2) for model in models]) < 4


def test_ten_active_inputs_are_found_among_a_hundred():
    space = space_of(cube(100))
    points = sample(space, 300)
    total = fit(space, points, np.exp(points[:, 3::10].sum(axis=1) / 2)).decompose().shares.total
    assert set(np.argsort(-total)[:10]) == set(range(3, 100, 10))


def test_many_runs_are_all_used():
    points = sample(SQUARE, 40_000)
    model = fit(SQUARE, points, points @ [1, 2] + np.random.default_rng(1).standard_normal(40_000), degree=2)
    assert np.mean((model.mean(points) - points @ [1, 2]) ** 2) < 3e-4
    assert model.q2 == pytest.approx(5 / 17, abs=0.01)


def test_projection_finds_its_nodes_among_rounded_and_other_runs():
    space = space_of([{"name": "n", "distribution": "normal", "mean": 1, "std": 2}, DISK])
    values = space.to_values(np.vstack([sample(space, 5), smolyak_grid(space, 3).points[::-1]])).round(6)
    points = space.from_rows([dict(zip(space.names, row, strict=True)) for row in values])
    n, r, t = values.T
    model = fit(space, points, n + r * np.cos(t), solver="projection", level=3)
    assert model.decompose().variance == pytest.approx(4.25, abs=1e-4)
    assert [code for code, _ in model.caveats] == ["runs_off_grid"]


def test_projection_admits_that_three_nodes_cannot_show_a_cubic():
    points = smolyak_grid(SQUARE, 2).points
    x = 2 * points - 1
    model = fit(SQUARE, points, x[:, 0] ** 2 + 5 * x[:, 1] ** 3 - 3 * x[:, 1], solver="projection", level=2)
    assert model.error_variance > 0.05 * model.decompose().variance and "coarse_grid" in dict(model.caveats)
