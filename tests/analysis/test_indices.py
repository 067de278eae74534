"""Indices over HTTP, against exact values."""

import math

import numpy as np
import pytest
from pytest import approx

from fewruns_designs.problems import PROBLEMS, cube
from tests.support.analysis import bring, codes, estimates, finish, latin_rows
from tests.support.specs import uniform

ISHIGAMI = PROBLEMS["ishigami"]


def ishigami(**inputs):
    return ISHIGAMI.model(np.array([list(inputs.values())]))[0]


def base(x1, x2):
    return x1 + 2 * x2


@pytest.mark.parametrize("seed", range(5))
def test_ishigami_is_within_a_hundredth_after_sixty_runs(create, seed):
    y = finish(create(inputs=ISHIGAMI.inputs, budget=60, seed=seed), ishigami)
    assert estimates(y.first) == approx(ISHIGAMI.first, abs=0.01)
    assert estimates(y.total) == approx(ISHIGAMI.total, abs=0.01)


def test_a_campaign_with_no_budget_stops_when_its_intervals_are_narrow(create):
    campaign = create(inputs=ISHIGAMI.inputs)
    y = finish(campaign, ishigami)
    assert campaign.status().reason == "converged" and y.runs < 80 and y.half_width <= 0.02
    assert estimates(y.total) == approx(ISHIGAMI.total, abs=0.02)


def test_indices_are_ordered_at_any_size_and_unsure_at_first(create):
    campaign = create(inputs=ISHIGAMI.inputs)
    assert campaign.indices().outputs["y"].first is None
    few, many = bring(campaign, latin_rows(campaign, 12), ishigami), bring(campaign, latin_rows(campaign, 88), ishigami)
    for y in few, many:
        assert all(
            0 <= first <= total <= 1 for first, total in zip(estimates(y.first), estimates(y.total), strict=True)
        )
        assert sum(estimates(y.first)) <= 1
    assert few.half_width > 0.15 and many.half_width < 0.01


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-12), (0, -1e30)])
def test_the_outputs_units_do_not_matter(create, offset, scale):
    y = finish(create(budget=20), lambda **x: offset + scale * base(**x))
    assert y.status == "ok" and estimates(y.first) == approx([0.2, 0.8], abs=0.002)


def test_the_inputs_units_do_not_matter(create):
    y = finish(create(inputs=[uniform("R", 4e7, 8e7), uniform("C", 2e-9, 4e-9)], budget=20), lambda R, C: R * C)
    assert [*estimates(y.first), y.second[0].estimate] == approx([0.4909, 0.4909, 0.0182], abs=0.001)
    narrow = {"name": "x1", "distribution": "normal", "mean": 1e6, "std": 0.01}
    y = finish(create(inputs=[narrow, uniform("x2", 0, 0.02 * 12**0.5)], budget=20), lambda x1, x2: x1 + x2)
    assert estimates(y.first) == approx([0.2, 0.8], abs=0.002)


@pytest.mark.parametrize("values", [[0.1], [0.3, 0.1 + 0.2]])
def test_a_constant_output_has_no_indices_and_never_converges(create, values):
    campaign, answers = create(budget=24, tolerance=0.02), iter(values * 24)
    y = finish(campaign, lambda **_: next(answers))
    assert (y.status, y.first, y.runs, codes(y)) == ("constant_output", None, 24, {"constant_output"})
    assert campaign.status().reason == "budget"


def test_a_constant_output_holds_back_no_other(create):
    campaign = create(outputs=["y", "flat"])
    finish(campaign, lambda **x: {"y": base(**x), "flat": 0.1})
    assert campaign.status().reason == "converged"


def test_a_pair_has_its_own_index(create):
    y = finish(create(inputs=cube(2, -1, 1), budget=20), lambda x1, x2: x1 + x2 + 0.5 * x1 * x2)
    assert y.second[0].inputs == ("x1", "x2") and y.second[0].estimate == approx(0.04, abs=0.001)


def test_the_order_of_rows_and_columns_does_not_matter(create):
    first, second = create(inputs=ISHIGAMI.inputs), create(inputs=ISHIGAMI.inputs)
    rows = latin_rows(first, 37)
    shuffled = [dict(reversed(rows[index].items())) for index in np.random.default_rng(0).permutation(37)]
    assert (
        bring(first, rows, ishigami).total
        == bring(second, shuffled, lambda x1, x2, x3: ishigami(a=x1, b=x2, c=x3)).total
    )


def test_repeats_that_disagree_are_all_fitted_and_show_as_noise(create):
    campaign, answers = create(), iter([1.5, 1.5, 1.6, 1.5])
    assert bring(campaign, latin_rows(campaign, 20), base).noise_share < 1e-6
    repeats = [{"x1": x1, "x2": 0.5} for x1 in (0.5, 0.5, 0.5, 0.5 + 1e-13)]
    y = bring(campaign, repeats, lambda **_: next(answers))
    assert y.runs == 24 and y.noise_share > 1e-4 and estimates(y.first) == approx([0.2, 0.8], abs=0.02)


def test_two_active_inputs_are_found_among_twenty(create):
    inputs = [uniform(f"x{i}", -1 if i == 11 else 0) for i in range(1, 21)]
    campaign = create(inputs=inputs)
    y = bring(campaign, latin_rows(campaign, 60), lambda x2, x11, **_: x2 + x11)
    assert (y.first["x2"].estimate, y.first["x11"].estimate) == approx((0.2, 0.8), abs=0.002)


def test_a_constant_input_is_sent_but_has_no_index(create):
    campaign = create(inputs=[uniform("x1"), {"name": "x2", "distribution": "constant", "value": 1.5}], budget=16)
    y = finish(campaign, lambda x1, x2: x1 * x2)
    assert {run.inputs["x2"] for run in campaign.runs()} == {1.5}
    assert list(y.first) == ["x1"] and y.first["x1"].estimate == approx(1, abs=1e-3)


def test_every_proposal_is_inside_its_bounds(create):
    inputs = [uniform("x1", 0.1, 0.3), {"name": "x2", "distribution": "loguniform", "lower": 1e-5, "upper": 0.1}]
    campaign = create(inputs=inputs, budget=30, strategy="gp_variance")
    finish(campaign, lambda x1, x2: math.sin(20 * x1) * math.log(x2))
    assert all(0.1 <= run.inputs["x1"] <= 0.3 and 1e-5 <= run.inputs["x2"] <= 0.1 for run in campaign.runs())


def test_a_floor_of_exact_zeros_is_fitted(create):
    y = finish(create(budget=40), lambda x1, x2: max(0, x1 - 0.7))
    assert y.status == "ok" and estimates(y.total) == approx([1, 0], abs=0.01)
    assert (y.mean, y.variance) == approx((0.045, 0.009 - 0.045**2), rel=0.03)


def test_groups_hold_their_members_interactions(create):
    campaign = create(inputs=ISHIGAMI.inputs, groups={"a": ["x1", "x2"], "b": ["x1", "x3"]})
    groups = bring(campaign, latin_rows(campaign, 80), ishigami).groups
    found = [index.estimate for group in groups.values() for index in (group.first, group.total)]
    assert found == approx([0.7563, 1, 0.5576, 0.5576], abs=0.005)


@pytest.mark.parametrize("design", ["lhs", "sobol", "optimal", "none"])
@pytest.mark.parametrize(
    ("strategy", "surrogate"), [("targeted", "chaos"), ("pdr", "kriging"), ("gp_variance", "spectral_gp")]
)
def test_any_design_strategy_and_surrogate_combine(create, design, strategy, surrogate):
    y = finish(create(initial_design=design, strategy=strategy, surrogate=surrogate, budget=16), base)
    assert y.runs == 16 and estimates(y.first) == approx([0.2, 0.8], abs=0.01)
