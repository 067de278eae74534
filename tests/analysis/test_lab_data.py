"""Noise, categories, series, missing values and warnings, over HTTP."""

import numpy as np
import pytest
from pytest import approx

from fewruns.errors import InvalidInput
from tests.support.analysis import bring, codes, estimates, finish, latin_rows
from tests.support.specs import uniform


def base(x1, x2):
    return x1 + 2 * x2


def category(name, values):
    return {"name": name, "distribution": "categorical", "values": values}


def test_noise_is_learned_and_left_out_of_the_indices(create):
    campaign, rng = create(), np.random.default_rng(0)
    y = bring(campaign, latin_rows(campaign, 100), lambda x1, x2: x1 + rng.normal(0, 12**-0.5))
    assert y.noise_share == approx(0.5, abs=0.12) and y.first["x1"].estimate > 0.9


@pytest.mark.parametrize(("std", "repeats"), [(0.1, True), (0, False)])
def test_runs_are_repeated_only_if_they_seem_noisy(create, std, repeats):
    campaign, rng = create(budget=50), np.random.default_rng(0)
    finish(campaign, lambda **x: base(**x) + rng.normal(0, std))
    assert (len({tuple(run.inputs.values()) for run in campaign.runs()}) < 50) == repeats


@pytest.mark.parametrize("labels", ["abc", "cab"])
def test_a_categorys_index_ignores_the_order_of_its_labels(create, labels):
    y = finish(
        create(inputs=[category("c", list(labels)), uniform("x1")], budget=20), lambda c, x1: "abc".index(c) + x1
    )
    assert y.first["c"].estimate == approx(8 / 9, abs=0.002)


def test_an_integer_input_gets_whole_numbers(create):
    campaign = create(
        inputs=[{"name": "k", "distribution": "integer", "lower": 1, "upper": 6}, uniform("x1")], budget=20
    )
    y = finish(campaign, lambda k, x1: k + x1)
    assert {run.inputs["k"] for run in campaign.runs()} == {1, 2, 3, 4, 5, 6}
    assert y.first["k"].estimate == approx(35 / 36, abs=0.002)


def test_a_finite_space_is_run_once_and_then_is_known_exactly(create):
    campaign = create(inputs=[category("a", [False, True]), category("b", [False, True])], budget=10)
    batch = campaign.ask(10)
    assert len(batch) == len({tuple(run.inputs.values()) for run in batch}) == 4
    for run in batch:
        run.tell(run.inputs["a"] + 2 * run.inputs["b"] + 0.0)
    assert campaign.ask().reason == "exhausted"
    y = campaign.indices().outputs["y"]
    assert y.status == "ok" and estimates(y.first) == approx([0.2, 0.8], abs=0.002)


def test_a_senseless_combination_is_refused_with_the_reason(create):
    with pytest.raises(InvalidInput, match=r"projection.*smolyak"):
        create(inputs=[category("c", ["a", "b"]), uniform("x1")], surrogate={"method": "chaos", "solver": "projection"})


def test_a_series_has_indices_at_each_step_and_over_all(create):
    campaign = create(outputs=[{"name": "y", "axis": [0, 1, 2]}], budget=20)
    y = finish(campaign, lambda x1, x2: [t * x1 + t**2 * x2 for t in range(3)])
    assert y.steps[0].first is None
    assert [step.first["x1"].estimate for step in y.steps[1:]] == approx([0.5, 0.2], abs=0.002)
    assert y.first["x1"].estimate == approx(5 / 22, abs=0.002)
    assert campaign.predict([{"x1": 0.5, "x2": 1}]).outputs["y"].mean[0] == approx([0, 1.5, 5], abs=0.01)


def test_an_output_that_some_runs_lack_uses_the_others(create):
    campaign = create(outputs=["y", "z"])
    y = bring(
        campaign, latin_rows(campaign, 30), lambda x1, x2: {"y": base(x1, x2) if x1 * 1e3 % 1 > 0.3 else None, "z": x1}
    )
    assert 10 < y.runs < 30 and "missing_outputs" in codes(y) and estimates(y.first) == approx([0.2, 0.8], abs=0.005)
    assert campaign.indices().outputs["z"].runs == 30


@pytest.mark.parametrize("simulate", [base, lambda x1, x2: max(0, x1 - 0.7)])
def test_a_mistyped_result_is_named(create, simulate):
    campaign = create()
    assert not codes(bring(campaign, latin_rows(campaign, 40), simulate))
    y = bring(campaign, [{"x1": 0.9, "x2": 0.4}], lambda **x: 1000 * simulate(**x))
    assert any(it.code == "outlying_run" and f"Run {campaign.runs()[-1].id} " in it.message for it in y.warnings)
    assert y.status == "poor_fit"


def test_runs_in_one_corner_get_a_warning(create):
    campaign = create()
    y = bring(campaign, [{**row, "x1": row["x1"] / 10} for row in latin_rows(campaign, 30)], base)
    assert any(it.code == "poor_coverage" and "90% of x1" in it.message for it in y.warnings)


def test_correlated_runs_get_a_warning(create):
    from scipy.special import ndtr

    draws = ndtr(np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 50))
    y = bring(create(), [{"x1": x1, "x2": x2} for x1, x2 in draws], base)
    assert codes(y) == {"correlated_inputs"} and estimates(y.first) == approx([0.2, 0.8], abs=0.005)


@pytest.mark.parametrize("strategy", ["targeted", "space_filling"])
def test_a_rare_category_is_tried_before_a_campaign_converges(create, strategy):
    rare = {**category("c", ["usual", "other", "rare"]), "weights": [0.6, 0.399, 0.001]}
    campaign = create(inputs=[rare, uniform("x1")], strategy=strategy, budget=30, tolerance=0.02)
    y = finish(campaign, lambda c, x1: 10 * (c == "rare") + x1)
    assert y.first["c"].estimate == approx(0.0999 / (0.0999 + 1 / 12), abs=0.01)


def test_a_rare_categorys_interaction_is_not_taken_for_a_shift(create):
    rare = {**category("c", ["usual", "rare"]), "weights": [0.97, 0.03]}
    y = finish(create(inputs=[rare, uniform("x1", -1, 1)]), lambda c, x1: x1 * (5 if c == "rare" else 1))
    assert y.first["c"].estimate < 0.02 and y.total["c"].estimate == approx(1 - 1.12**2 / 1.72, abs=0.02)


def test_a_category_that_never_gives_a_result_is_given_up_and_named(create):
    campaign = create(inputs=[category("c", list("abc")), uniform("x1")], budget=30)
    y = finish(campaign, lambda c, x1: None if c == "b" else x1)
    assert any(it.code == "poor_coverage" and "c = b" in it.message for it in y.warnings)
    assert campaign.status().counts.failed < 10


def test_untried_categories_are_named_and_widen_the_intervals(create):
    campaign = create(inputs=[category("c", list("abcdefgh")), uniform("x1")])
    y = bring(campaign, [row for row in latin_rows(campaign, 32) if row["c"] != "e"], lambda c, x1: x1)
    assert any(it.code == "untried_categories" and "c = e" in it.message for it in y.warnings)
    assert y.first["c"].upper > 0.5


def test_scattered_gaps_in_a_series_cost_no_run(create):
    times, rng = np.linspace(0, 2, 100), np.random.default_rng(0)
    campaign = create(outputs=[{"name": "y", "axis": times.tolist()}])
    y = bring(
        campaign,
        latin_rows(campaign, 40),
        lambda x1, x2: [None if rng.random() < 0.05 else t * x1 + t**2 * x2 for t in times.tolist()],
    )
    assert y.runs == 40 and y.first["x1"].estimate == approx(sum(times**2) / sum(times**2 + times**4), abs=0.005)


def test_gaps_in_a_rough_series_are_not_interpolated(create):
    campaign = create(outputs=[{"name": "y", "axis": list(range(12))}])
    bring(campaign, latin_rows(campaign, 20), lambda x1, x2: [x1, x2] * 6)
    y = bring(campaign, [{"x1": 0.1, "x2": 0.9}], lambda x1, x2: [x1, None] + [x1, x2] * 5)
    assert y.runs == 20 and y.first["x1"].estimate == approx(0.5, abs=0.002)


def test_steps_that_most_runs_lack_get_a_warning(create):
    campaign = create(outputs=[{"name": "y", "axis": [0, 1, 2]}])
    assert codes(bring(campaign, latin_rows(campaign, 20), lambda x1, x2: [x1, None, x2])) == {"missing_steps"}


def test_a_series_that_is_cut_short_is_left_out(create):
    campaign = create(outputs=[{"name": "y", "axis": list(range(20))}])
    bring(campaign, latin_rows(campaign, 20), lambda x1, x2: [x1 + t * x2 for t in range(20)])
    y = bring(campaign, [{"x1": 0.5, "x2": 0.5}], lambda x1, x2: [x1 + t * x2 if t < 15 else None for t in range(20)])
    assert y.runs == 20 and "missing_outputs" in codes(y)


def test_an_output_that_is_never_reported_does_not_spend_the_budget(create):
    campaign = create(outputs=["y", "z"])
    assert finish(campaign, base).runs < 20
    assert "missing_outputs" in codes(campaign.indices().outputs["z"])
