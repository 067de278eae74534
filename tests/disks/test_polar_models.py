"""What a model of a disk must get right, for kriging and for the default surrogate."""

import numpy as np
import pytest

from benchmarks import disks
from fewruns.server.modelling import views
from fewruns_designs.gp.kriging import fit_kriging
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.sensitivity.shapley import disk_shapley
from tests.support.requirements import require_data

SPACE = space_of(disks.UNIT_DISK)
POINTS = latin_points(SPACE, 40, rng=np.random.default_rng(0))
R, THETA = SPACE.to_values(POINTS).T
LOBE = np.exp(2 * R * np.cos(THETA - 1)) + R**2

each_surrogate = pytest.mark.parametrize("name", disks.FITS)


def at(*places):
    return SPACE.from_rows([{"r": r, "theta": theta} for r, theta in places])


@each_surrogate
def test_a_slope_is_angular_after_forty_proposed_runs(name):
    evidence = disks.campaign(disks.problem_of(disks.UNIT_DISK, lambda r, t: r * np.cos(t)), 0, surrogate=name)
    output = views.indices(evidence).outputs["y"]
    found = output.first["r"].estimate, output.first["theta"].estimate, output.second[0].estimate
    assert found == pytest.approx((0, 8 / 9, 1 / 9), abs=0.01)


@each_surrogate
@pytest.mark.parametrize("turn", [0.1234, 0.71])
def test_turning_the_runs_leaves_the_indices(name, turn):
    assert disks.turned_gap(disks.FITS[name], SPACE, POINTS, LOBE, turn) < 1e-3


@each_surrogate
def test_predictions_are_continuous_across_zero_and_single_valued_at_the_centre(name):
    model = disks.FITS[name](SPACE, POINTS, LOBE)
    for part in model.predict(at((0.7, -1e-9), (0.7, 0), (0.7, 1e-9), (0.7, 2 * np.pi))):
        assert np.ptp(part) < 1e-6
    centre = model.predict(np.array([[0, 0], [0, 0.25], [0, 0.6]]))
    assert np.ptp(centre, axis=1).max() < 1e-6
    assert centre.mean == pytest.approx(1, abs=0.3)


def test_kriging_learns_whether_the_surface_is_continuous_at_the_centre():
    beside_centre = at((1e-6, 0), (1e-6, np.pi))
    assert fit_kriging(SPACE, POINTS, R * np.cos(THETA)).mean(beside_centre) == pytest.approx([0, 0], abs=1e-3)
    assert fit_kriging(SPACE, POINTS, R + np.cos(THETA)).mean(beside_centre) == pytest.approx([1, -1], abs=1e-2)


@pytest.mark.parametrize(
    ("function", "horizontal"),
    [(lambda x, y: x, 1), (lambda x, y: 1e6 + y, 0), (lambda x, y: x**2, 17 / 18), (np.hypot, 1 / 2)],
)
def test_shapley_values_of_known_functions(function, horizontal):
    assert disk_shapley(lambda plane: function(*plane.T)) == pytest.approx((horizontal, 1 - horizontal), abs=1e-6)


@each_surrogate
def test_roadside_nox_is_predicted_from_thirty_cells_and_is_angular(name):
    scores = disks.split_scores(disks.FITS[name], *disks.roadside(require_data("openair")), 15)
    q2, angular = np.median(list(scores), axis=0)
    assert q2 >= 0.87
    assert angular > 0.75
