"""Effects, history, distribution, validation and predictions, on y = x1 + 2·x2 + x1·x2 over [−1, 1]²."""

import numpy as np
import pytest
from pytest import approx

from fewruns_designs.problems import cube
from tests.support.analysis import bring, latin_rows
from tests.support.specs import make_spec


def simulate(x1, x2):
    return x1 + 2 * x2 + x1 * x2


@pytest.fixture(scope="module")
def campaign(client):
    created = client.create(make_spec(inputs=cube(2, -1, 1)))
    bring(created, latin_rows(created, 30), simulate)
    return created


def test_effects_are_the_exact_terms(campaign):
    effects = campaign.effects().outputs["y"]
    curve, surface = effects.main["x2"], effects.pairs[0]
    assert curve.effect == approx(2 * np.array(curve.values), abs=0.02)
    assert np.all(np.less_equal(curve.lower, curve.effect) & np.less_equal(curve.effect, curve.upper))
    np.testing.assert_allclose(surface.effect, np.outer(surface.values[1], surface.values[0]), atol=0.02)


def test_history_ends_at_the_present_indices(campaign):
    history = campaign.history().history
    assert [entry.runs for entry in history] == [10, 14, 20, 28, 30]
    assert history[-1].outputs["y"].total == campaign.indices().outputs["y"].total


def test_the_distribution_agrees_with_brute_force(campaign):
    values = simulate(*np.random.default_rng(0).uniform(-1, 1, (2, 1_000_000)))
    found = campaign.distribution(threshold=2).outputs["y"]
    assert list(found.quantiles.values()) == approx(np.quantile(values, list(map(float, found.quantiles))), abs=0.02)
    assert (found.mean, found.std, sum(found.histogram.probabilities)) == approx((0, 4 / 3, 1), abs=0.005)
    assert found.exceedance.estimate == approx(np.mean(values > 2), abs=0.002)


def test_validation_pairs_each_run_with_its_prediction(campaign):
    found = campaign.validation().outputs["y"]
    assert list(zip(found.runs, found.observed, strict=True)) == [(run.id, run.outputs["y"]) for run in campaign.runs()]
    assert found.predicted == approx(found.observed, abs=0.05)


def test_predictions_are_in_the_users_units(campaign):
    found = campaign.predict([{"x1": 0.5, "x2": -0.5}, {"x2": 0.2, "x1": 0}]).outputs["y"]
    assert found.mean == approx([-0.75, 0.4], abs=0.005) and max(found.std) < 0.01
