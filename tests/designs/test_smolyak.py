"""Sparse grids and truncation sets, against chaospy, OpenTURNS and the laws' own moments."""

import math

import chaospy
import numpy as np
import openturns as ot
import pytest
from scipy import special

from fewruns_designs.inputs import space_of
from fewruns_designs.plans.nested import nested_rules
from fewruns_designs.plans.smolyak import smolyak_grid, smolyak_size
from fewruns_designs.plans.truncation import count_terms, term_values, truncation
from fewruns_designs.problems import cube

NORMAL = {"name": "n", "distribution": "normal", "mean": 0, "std": 1}
INPUTS = [
    NORMAL,
    {**NORMAL, "lower": -1},
    {"name": "n", "distribution": "gumbel", "mean": 10, "std": 3},
    {"name": "n", "distribution": "loguniform", "lower": 1e-5, "upper": 0.1},
    {"name": "n", "distribution": "triangular", "lower": 0, "mode": 0.2, "upper": 1},
    {"name": "n", "distribution": "beta", "alpha": 0.5, "beta": 4, "lower": 1, "upper": 2},
    {"name": "n", "distribution": "integer", "lower": 0, "upper": 4},
    {"name": "n", "distribution": "integer", "lower": 1, "upper": 1000},
    {"name": "n", "distribution": "categorical", "values": ["a", "b", "c"], "weights": [1, 2, 5]},
    {"name": "n", "distribution": "angle"},
    {"name": "n", "distribution": "disk", "radius": 2, "axes": ["r", "t"]},
]


@pytest.mark.parametrize(("order", "level"), list(enumerate([0, 1, 3, 6, 12, 24])))
def test_uniform_rules_are_pattersons(order, level):
    grid = smolyak_grid(space_of(cube(1)), level)
    nodes, weights = chaospy.quadrature.patterson(order, (0, 1))
    ranks = grid.points[:, 0].argsort()
    np.testing.assert_allclose([grid.points[ranks, 0], grid.weights[ranks]], [nodes[0], weights], atol=1e-12)


def test_normal_rules_are_genz_and_keisters_and_stay_within_five_deviations():
    space = space_of([NORMAL])
    grid = smolyak_grid(space, 7)
    nodes, weights = chaospy.quadrature.genz_keister_18(2, chaospy.Normal())
    ranks = grid.points[:, 0].argsort()
    np.testing.assert_allclose(
        [special.ndtri(grid.points[ranks, 0]), grid.weights[ranks]], [nodes[0], weights], atol=1e-9
    )
    assert np.abs(special.ndtri(nested_rules(space.laws[0], 100).nodes)).max() < 5
    with pytest.raises(ValueError, match="'n' has no stable quadrature rule above Smolyak level"):
        smolyak_grid(space, 20)


@pytest.mark.parametrize("law", INPUTS, ids=lambda law: law["distribution"])
def test_a_grid_keeps_a_chaos_of_its_level_orthonormal_and_starts_with_the_level_below(law):
    space = space_of([law, *cube(2)])
    lower, grid = smolyak_grid(space, 3), smolyak_grid(space, 4)
    assert len(grid.points) == len(np.unique(space.snap(grid.points), axis=0)) == smolyak_size(space, 4)
    np.testing.assert_array_equal(grid.points[: len(lower.points)], lower.points)
    returned = space.from_rows(space.to_rows(grid.points))
    design = np.vstack([np.ones(len(returned)), term_values(space, truncation(space, 4), returned)])
    np.testing.assert_allclose(design * grid.weights @ design.T, np.eye(len(design)), atol=1e-7)


@pytest.mark.parametrize(
    ("inputs", "level", "size"), [(3, 5, 135), (3, 6, 207), (4, 7, 1217), (4, 9, 2881), (2, 10, 161)]
)
def test_sizes_are_those_of_petras_rule(inputs, level, size):
    assert smolyak_size(space_of(cube(inputs)), level) == size


def test_a_huge_grid_is_refused_with_its_size():
    space = space_of(cube(30))
    with pytest.raises(ValueError, match=f"{smolyak_size(space, 12):,} points"):
        smolyak_grid(space, 12)


@pytest.mark.parametrize(("degree", "q_norm"), [(4, 1.0), (5, 0.75), (9, 0.5)])
def test_terms_are_openturns_own(degree, q_norm):
    space, points = space_of([*cube(2, -1, 1), NORMAL]), np.random.default_rng(0).random((3, 3))
    order = ot.HyperbolicAnisotropicEnumerateFunction(3, q_norm)
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * 2 + [ot.HermiteFactory()], order)
    wanted = [k for k in range(1, 300) if sum(a**q_norm for a in order(k)) <= degree**q_norm + 1e-9]
    expected = np.array([np.ravel(basis.build(k)(space.to_values(points))) for k in wanted])
    assert count_terms(space, degree, q_norm) == len(wanted) + 1
    found = term_values(space, truncation(space, degree, q_norm), points)
    np.testing.assert_allclose(np.sort(found, axis=0), np.sort(expected, axis=0), atol=1e-9)


def test_terms_are_counted_without_being_built():
    assert count_terms(space_of(cube(50)), 6) == math.comb(56, 6)
