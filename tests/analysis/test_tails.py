"""Inputs whose tails hold much of the variance, though hardly any run comes near them."""

import math

import pytest
from pytest import approx
from scipy import stats

from tests.support.analysis import finish
from tests.support.specs import uniform

LAWS = [
    ({"distribution": "lognormal", "mu_log": 0, "sigma_log": 1}, stats.lognorm(1)),
    ({"distribution": "lognormal", "mu_log": 0, "sigma_log": 2}, stats.lognorm(2)),
    ({"distribution": "weibull", "shape": 0.5, "scale": 1}, stats.weibull_min(0.5)),
    ({"distribution": "beta", "alpha": 1, "beta": 30, "lower": 0, "upper": 1}, stats.beta(1, 30)),
    ({"distribution": "gumbel", "mean": 0, "std": 1}, stats.norm()),
    ({"distribution": "loguniform", "lower": 1e-6, "upper": 1e6}, stats.loguniform(1e-6, 1e6)),
]


@pytest.mark.parametrize("strategy", ["targeted", "space_filling"])
@pytest.mark.parametrize(("law", "oracle"), LAWS)
def test_a_sum_with_a_skewed_term_is_shared_out_evenly(create, law, oracle, strategy):
    campaign = create(inputs=[{"name": "a", **law}, uniform("x1")], strategy=strategy, budget=24, tolerance=0.02)
    index = finish(campaign, lambda a, x1: a / oracle.std() + x1 * math.sqrt(12)).first["a"]
    assert index.lower - 0.002 <= 0.5 <= index.upper + 0.002 and index.estimate == approx(0.5, abs=0.02)


def test_an_exponential_of_a_normal_input_is_followed_into_its_tail(create):
    inputs = [{"name": name, "distribution": "normal", "mean": 0, "std": 1} for name in "ab"]
    y = finish(create(inputs=inputs, budget=30), lambda a, b: math.exp(1.5 * a) + 9 * b)
    variance = stats.lognorm(1.5).var()
    assert y.first["a"].estimate == approx(variance / (variance + 81), abs=0.01)


def test_bounds_far_out_in_a_normal_laws_tails_change_nothing(create):
    inputs = [{"name": name, "distribution": "normal", "mean": 0, "std": 1, "lower": -6, "upper": 6} for name in "ab"]
    y = finish(create(inputs=inputs, budget=40), lambda a, b: abs(a) + 0.6 * b)
    assert y.first["b"].estimate == approx(0.36 / (0.36 + 1 - 2 / math.pi), abs=0.015)


def test_the_logarithm_of_a_half_normal_input_converges_quickly(create):
    half = {"name": "a", "distribution": "normal", "mean": 0, "std": 1, "lower": 0}
    y = finish(create(inputs=[half, uniform("x1")], budget=60, tolerance=0.02), lambda a, x1: math.log(a) + 3 * x1)
    variance = math.pi**2 / 8
    assert y.runs < 60 and y.first["a"].estimate == approx(variance / (variance + 0.75), abs=0.02)
