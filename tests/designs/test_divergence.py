"""Predictive Divergence Resampling."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from fewruns_designs.chaos import fit_chaos
from fewruns_designs.chaos.resampling import resampled
from fewruns_designs.gp import fit_spectral
from fewruns_designs.gp.posterior import condition
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.problems import cube
from fewruns_designs.strategies.divergence import divergence_points, entropy_power, process_opinions
from fewruns_designs.strategies.history import History

SPACE = space_of(cube(2))
POINTS = latin_points(SPACE, 16, rng=np.random.default_rng(0))
VALUES = np.abs(POINTS[:, 0] - 0.4) * np.exp(POINTS[:, 1])
NONE = POINTS[:0]


def chaos(points, values, **options):
    return fit_chaos(SPACE, points, values, rng=np.random.default_rng(0), **options)


@cache
def model(kind):
    return chaos(POINTS, VALUES) if kind == "chaos" else fit_spectral(SPACE, POINTS, VALUES)


def propose(models, count, pending=NONE, **options):
    history = History(models[0].points, pending, NONE)
    return divergence_points(SPACE, history, models, count, rng=np.random.default_rng(1), **options)


@pytest.mark.parametrize("kind", ["chaos", "gp"])
@pytest.mark.parametrize("rule", ["integrated", "plain"])
@pytest.mark.parametrize(("resampling", "divergence"), [("bootstrap", "entropy"), ("leave_one_out", "variance")])
def test_every_choice_gives_a_batch_apart_from_itself_and_from_pending_points(kind, rule, resampling, divergence):
    options = {"rule": rule, "resampling": resampling, "divergence": divergence}
    pending = propose([model(kind)], 2, **options)
    batch = propose([model(kind)], 6, pending, **options)
    assert len(batch) == 6 and pdist(batch).min() > 0.03 and cdist(batch, pending).min() > 0.03


@pytest.mark.parametrize("size", [3, 4, 16])
def test_an_exact_plane_gives_a_spread_batch(size):
    assert pdist(propose([chaos(POINTS[:size], POINTS[:size] @ [1, 2])], 8)).min() > 0.04


def test_an_outputs_unit_does_not_change_its_say():
    other = np.sin(6 * POINTS[:, 1])
    batches = [propose([model("chaos"), chaos(POINTS, scale * other)], 4) for scale in (1, 2.0**30)]
    np.testing.assert_array_equal(*batches)


def test_the_plain_rule_goes_to_a_corner():
    point = propose(
        [chaos(POINTS, VALUES, solver="least_squares", degree=2)], 1, rule="plain", resampling="leave_one_out"
    )
    assert np.abs(point - 0.5).min() > 0.45


def test_a_chaos_leaves_one_out_as_refits_would():
    full = chaos(POINTS, VALUES, solver="least_squares", degree=2)
    members = resampled(full.regression, full.runs, full.fit, bootstrap=False, rng=None).members
    refit = full.regression(full.runs.points[1:], full.runs.values[1:]).expansion
    np.testing.assert_allclose(members.coefficients[0], refit.coefficients)


def test_a_process_leaves_one_out_as_refits_would():
    process, at = model("gp").leader, np.random.default_rng(2).random((5, 2))
    full = process.posterior
    refit = condition(full.kernel, full.noise, POINTS[1:], process.latent[1:])
    expected = (refit.mean(at) - full.mean(at)) * process.warp.slope(full.mean(at))
    np.testing.assert_allclose(process_opinions(process, at, bootstrap=False, rng=None)[0], expected, atol=1e-6)


def test_entropy_is_a_normal_samples_variance_and_overlooks_one_dissenter():
    opinions = 2 * np.random.default_rng(0).standard_normal((400, 2))
    opinions[0, 1] = 200
    normal, dissent = entropy_power(opinions)
    assert normal == pytest.approx(4, rel=0.25) and dissent < opinions[:, 1].var() / 5
