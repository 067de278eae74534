"""What a spec may say, and how it is understood."""

import math

import pytest

from fewruns.errors import Conflict, InvalidInput
from tests.support.crowds import together
from tests.support.specs import FILLING, make_spec, uniform


def law(distribution, name="load", **fields):
    return {"name": name, "distribution": distribution, **fields}


@pytest.mark.parametrize(
    ("inputs", "rule"),
    [
        ([law("loguniform", lower=0, upper=5)], "greater than 0"),
        ([uniform("load", 3, 2)], "lower must be below upper"),
        ([uniform("load", 1.5, 1.5)], "constant"),
        ([uniform("load", -1e308, 1e308)], "too wide"),
        ([uniform("load", True, 2)], "valid number"),
        ([law("normal", mean=1, std=0)], "greater than 0"),
        ([law("normal", mean=1)], "required"),
        ([uniform("load"), uniform("load")], "used twice"),
        ([law("lognormal", mu_log=500, sigma_log=270)], "mean and std"),
        ([law("lognormal", mean=500, sigma_log=0.5)], "either"),
        ([law("triangular", lower=0, mode=2, upper=1)], "mode must lie between"),
        ([law("categorical", values=[1, "1"])], "must all differ"),
        ([law("categorical", values=["a", "b"], weights=[1])], "one weight for each"),
        ([law("gaussian", mean=0, std=1)], "must be one of"),
        ([uniform("load") | {"units": "N"}], "unknown field"),
        ([law("disk", "wind", radius=1, axes=["load", "load"])], "used twice"),
    ],
)
def test_a_senseless_law_is_refused_with_its_name_and_the_rule(http, inputs, rule):
    response = http.post("/v1/campaigns", json=make_spec(inputs=inputs))
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert response.json()["type"] == "urn:fewruns:problem:invalid-input"
    assert "'load'" in response.json()["detail"]
    assert rule in response.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"bugdet": 5}, "bugdet: unknown field"),
        ({"name": "my study"}, "name: must start with"),
        ({"outputs": ["x1"]}, "used twice"),
        ({"outputs": ["t[10]", {"name": "t", "axis": [0, 10]}]}, "used twice"),
        ({"outputs": ["Fewruns_run"]}, "exports"),
        ({"outputs": ["a\tb"]}, "control characters"),
        ({"inputs": [law("constant", value=1)]}, "must vary"),
        ({"groups": {"shape": ["x1", "x9"]}}, "'x9'"),
        ({"surrogate": {"method": "chaos", "solver": "projection"}}, "smolyak"),
        ({"initial_design": {"size": 20}, "budget": 10}, "budget is 10"),
        ({"inputs": [law("categorical", values=[" a", "b"])]}, r"^inputs\[0\].values\[0\]: .load.: must not start"),
        ({"tolerance": math.nan}, "finite"),
    ],
)
def test_a_senseless_campaign_is_refused_with_the_cause(create, fields, cause):
    with pytest.raises(InvalidInput, match=cause):
        create(**fields)


def test_a_lognormal_is_echoed_with_its_logarithm_and_quantiles(create):
    (echo,) = create(inputs=[law("lognormal", mean=500, std=270)]).status().inputs
    assert (echo.mu_log, echo.sigma_log) == pytest.approx((6.0867, 0.5058), abs=1e-4)
    assert echo.quantiles["0.5"] == pytest.approx(math.exp(6.0867), rel=1e-4)


def test_a_constant_is_in_every_proposal_and_out_of_the_model(create):
    campaign = create(inputs=[uniform("x1"), law("constant", "x2", value=1.5)], budget=16)
    for run in campaign:
        assert run.inputs["x2"] == 1.5
        run.tell(run.inputs["x1"] * run.inputs["x2"])
    first = campaign.indices().outputs["y"].first
    assert {name: index.estimate for name, index in first.items()} == {"x1": pytest.approx(1, abs=1e-3)}


def test_proposals_of_every_law_are_in_bounds_and_can_be_brought_back(create):
    inputs = [
        uniform("CVf,a", 0.1, 0.3),
        law("loguniform", "débit", lower=1e-5, upper=0.1),
        law("normal", "[Trpn]max", mean=0, std=1, lower=2),
        law("lognormal", "a", mu_log=0, sigma_log=1),
        law("triangular", "b", lower=0, mode=0, upper=1),
        law("beta", "c", alpha=0.5, beta=0.5, lower=1, upper=2),
        law("gamma", "d", shape=0.5, scale=1),
        law("weibull", "e", shape=2, scale=1),
        law("gumbel", "f", mean=0, std=1),
        law("integer", "g", lower=-1, upper=3),
        law("categorical", "h", values=["; rm x", 2.5, False]),
        law("constant", "i", value="steel"),
        law("angle", "j"),
        law("disk", "k", radius=0.3, axes=["u", "v"], coordinates="cartesian"),
    ]
    points = [run.inputs for run in create(inputs=inputs, **FILLING).ask(200)]
    assert all(0.1 <= it["CVf,a"] <= 0.3 and 1e-5 <= it["débit"] <= 0.1 and it["[Trpn]max"] >= 2 for it in points)
    assert all(math.hypot(it["u"], it["v"]) <= 0.3 and type(it["g"]) is int for it in points)
    other = create(inputs=inputs, **FILLING)
    other.add_runs({"inputs": point, "outputs": {"y": 1}} for point in points)
    assert [run.inputs for run in other.runs()] == points


def test_simultaneous_creates_make_one_campaign(http, client):
    spec = make_spec()
    answers = together(16, lambda _: http.post("/v1/campaigns", json=spec))
    assert sorted(answer.status_code for answer in answers) == [200] * 15 + [201]
    assert len({answer.json()["uid"] for answer in answers}) == 1
    with pytest.raises(Conflict, match="differs in: budget"):
        client.create(spec | {"budget": 5})


def test_the_original_spec_and_the_echoed_one_both_join_a_changed_campaign(client):
    spec = make_spec(budget=20, outputs=["y", {"name": "t", "axis": [0, 1]}])
    changed = client.create(spec).change(budget=30)
    assert client.create(spec).status().uid == client.create(changed.spec).status().uid == changed.uid
