"""D-, A- and E-optimal designs."""

import numpy as np
import pytest

from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.plans.optimal import optimal_points, optimal_size
from fewruns_designs.plans.truncation import term_values, truncation
from fewruns_designs.problems import cube

SWITCHES = [{"name": name, "distribution": "categorical", "values": [False, True]} for name in "ab"]


def design(space, size, **options):
    return optimal_points(space, size, rng=np.random.default_rng(0), **options)


def dispersions(space, points, degree):
    matrix = np.vstack([np.ones(len(points)), term_values(space, truncation(space, degree), points)])
    spectrum = 1 / np.linalg.eigvalsh(matrix @ matrix.T)
    return {"D": np.log(spectrum).sum(), "A": spectrum.sum(), "E": spectrum.max()}


def test_a_cubic_is_sampled_at_lobattos_nodes():
    points = design(space_of(cube(1)), 4, criterion="D", degree=3)
    np.testing.assert_allclose(np.sort(2 * points[:, 0] - 1), [-1, -(5**-0.5), 5**-0.5, 1], atol=0.005)


def test_each_design_is_the_best_by_its_own_criterion():
    space = space_of(cube(3))
    designs = {criterion: design(space, 30, criterion=criterion, degree=3) for criterion in "DAE"}
    designs["latin"] = latin_points(space, 30, rng=np.random.default_rng(0))
    found = {name: dispersions(space, points, 3) for name, points in designs.items()}
    assert [min(found, key=lambda name: found[name][criterion]) for criterion in "DAE"] == list("DAE")


@pytest.mark.parametrize("criterion", "DAE")
def test_mixed_laws_get_distinct_points_that_determine_every_term(criterion):
    normal = {"name": "n", "distribution": "normal", "mean": 0, "std": 1}
    space = space_of([normal, SWITCHES[0], {"name": "d", "distribution": "disk", "radius": 1, "axes": ["r", "t"]}])
    points = design(space, optimal_size(space, 2), criterion=criterion, degree=2)
    assert len(np.unique(points, axis=0)) == optimal_size(space, 2)
    assert np.abs(space.to_values(points)[:, 0]).max() < 2.6
    assert 0 < dispersions(space, points, 2)["E"] < 1


def test_a_finite_space_gives_each_point_once():
    assert len(design(space_of(SWITCHES), 10, criterion="D", degree=2)) == 4


def test_too_few_points_or_too_many_terms_are_refused():
    with pytest.raises(ValueError, match="at least 10 points"):
        design(space_of(cube(3)), 9, criterion="D", degree=2)
    with pytest.raises(ValueError, match="32,468,436 terms"):
        optimal_size(space_of(cube(50)), 6)
