"""One contract, held by every strategy."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from fewruns_designs.gp import fit_spectral
from fewruns_designs.inputs import space_of
from fewruns_designs.inputs.regions import fit_region
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.problems import cube
from fewruns_designs.strategies.divergence import divergence_points
from fewruns_designs.strategies.filling import filling_points
from fewruns_designs.strategies.history import History
from fewruns_designs.strategies.targeted import targeted_points
from fewruns_designs.strategies.variance import variance_points

SPACE = space_of(cube(2))
POINTS = latin_points(SPACE, 20, rng=np.random.default_rng(0))
NONE = POINTS[:0]
WORKS = POINTS[:, 0] < 0.75
OUTPUTS = {"linear": lambda x: x @ [1, 2], "wavy": lambda x: np.sin(5 * x[:, 0]) * x[:, 1]}
PDR = {"resampling": "bootstrap", "divergence": "variance", "rule": "integrated"}
STRATEGIES = {
    "targeted": targeted_points,
    "gp_variance": variance_points,
    "space_filling": lambda space, history, _, count, rng: filling_points(space, history, count, rng=rng),
    "pdr": lambda space, history, models, count, rng: divergence_points(space, history, models, count, rng=rng, **PDR),
}
each_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@cache
def model(output):
    return fit_spectral(SPACE, POINTS[WORKS], OUTPUTS[output](POINTS[WORKS]))


def propose(strategy, output, count, pending=NONE, failed=NONE):
    history = History(POINTS[WORKS], pending, failed)
    return STRATEGIES[strategy](SPACE, history, [model(output)], count, rng=np.random.default_rng(1))


@each_strategy
@pytest.mark.parametrize("output", OUTPUTS)
def test_a_batch_is_well_separated_and_repeatable(strategy, output):
    batch = propose(strategy, output, 8)
    assert batch.shape == (8, 2) and (batch >= 0).all() and (batch <= 1).all()
    assert pdist(batch).min() > 0.04
    np.testing.assert_array_equal(batch, propose(strategy, output, 8))


@each_strategy
def test_pending_points_keep_new_ones_away(strategy):
    pending = propose(strategy, "wavy", 4)
    assert cdist(pending, propose(strategy, "wavy", 4, pending=pending)).min() > 0.04


@each_strategy
def test_proposals_stay_out_of_where_runs_fail(strategy):
    assert propose(strategy, "wavy", 8, failed=POINTS[~WORKS])[:, 0].max() < 0.8


@pytest.mark.parametrize(
    "inside",
    [
        lambda x: (x[:, 0] < 0.7) & (x[:, 2] > 0.2),
        lambda x: x[:, 0] + x[:, 1] < 1.3,
        lambda x: np.hypot(x[:, 0] - 0.5, x[:, 1] - 0.5) > 0.3,
    ],
    ids=["box", "plane", "ball"],
)
def test_a_region_is_learned_from_its_points(inside):
    points = np.random.default_rng(0).random((2100, 4))
    region = fit_region(space_of(cube(4)), points[:100], inside(points[:100]))
    assert np.mean((region.chance(points[100:]) > 0.5) == inside(points[100:])) > 0.93


def test_failures_by_chance_make_no_region():
    rng = np.random.default_rng(0)
    points, space = rng.random((2100, 4)), space_of(cube(4))
    regions = [fit_region(space, points[:100], rng.random(100) > 0.1) for _ in range(10)]
    assert sum(len(region.faces) > 0 for region in regions) <= 2
