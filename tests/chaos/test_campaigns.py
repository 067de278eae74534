"""The chaos paper's methods, over HTTP."""

import numpy as np
import pytest

from fewruns_designs.problems import PROBLEMS, cube
from tests.support.analysis import bring, codes, estimates, finish, latin_rows
from tests.support.specs import make_spec

ISHIGAMI = PROBLEMS["ishigami"]
NO_STRATEGY = {"strategy": {"method": "none"}}


def cubature(level):
    surrogate = {"method": "chaos", "solver": "projection"}
    return {"initial_design": {"method": "smolyak", "level": level}, "surrogate": surrogate, **NO_STRATEGY}


def at_one_run(model):
    return lambda **inputs: float(model(np.array([[inputs[name] for name in sorted(inputs)]]))[0])


def run_grid(campaign, model):
    """Run all that the campaign hands out, in batches. Gives their number and the indices."""
    count, simulate = 0, at_one_run(model)
    while (batch := campaign.ask(1000)).state != "finished":
        assert batch
        campaign.add_runs({"id": run.id, "outputs": {"y": simulate(**run.inputs)}} for run in batch)
        count += len(batch)
    return count, campaign.indices().outputs["y"]


@pytest.mark.parametrize(
    ("name", "stages"),
    [
        ("ishigami", [(5, 135, 11.5559, [0.37584, 0.41730, 0]), (6, 207, 13.6659, [0.31788, 0.43961, 0])]),
        (
            "sobol_g",
            [
                (7, 1217, 0.16201, [0.51869, 0.21772, 0.11550, 0.07103]),
                (9, 2881, 0.16856, [0.51035, 0.22413, 0.12480, 0.07943]),
            ],
        ),
    ],
)
def test_the_papers_grids_are_projected_and_a_higher_level_reuses_every_run(create, name, stages):
    problem, done = PROBLEMS[name], 0
    campaign = create(inputs=problem.inputs, **cubature(stages[0][0]))
    for level, size, variance, first in stages:
        if done:
            campaign.change(level=level)
        count, output = run_grid(campaign, problem.model)
        done += count
        assert done == size
        assert [output.variance, *estimates(output.first)] == pytest.approx([variance, *first], abs=1e-4)


def test_projection_says_when_its_degree_is_too_low(create):
    def squares(x):
        return np.sum(x**2, axis=1)

    campaign = create(inputs=cube(4, -1, 1), **cubature(1))
    _, output = run_grid(campaign, squares)
    assert output.status == "poor_fit" and output.variance >= 0 and "degree_too_low" in codes(output)
    campaign.change(level=2)
    _, output = run_grid(campaign, squares)
    assert [output.variance, *estimates(output.first)] == pytest.approx([16 / 45, 0.25, 0.25, 0.25, 0.25])
    assert output.status == "ok" and "degree_too_low" not in codes(output)


def test_a_failed_node_falls_back_to_regression(create):
    campaign = create(**cubature(3))
    campaign.ask()[0].fail("mesh failed")
    _, output = run_grid(campaign, lambda x: x @ [1, 2])
    assert "projection_fallback" in codes(output)
    assert estimates(output.first) == pytest.approx([0.2, 0.8])


def test_a_capped_degree_is_a_poor_fit_whose_intervals_hold_the_truth(create):
    surrogate = {"method": "chaos", "degree": 3}
    campaign = create(inputs=ISHIGAMI.inputs, surrogate=surrogate, initial_design={"method": "none"}, tolerance=0.05)
    output = bring(campaign, latin_rows(campaign, 200), at_one_run(ISHIGAMI.model))
    assert output.status == "poor_fit" and "degree_too_low" in codes(output)
    for index, truth in zip(
        [*output.first.values(), *output.total.values()], ISHIGAMI.first + ISHIGAMI.total, strict=True
    ):
        assert index.lower <= truth <= index.upper
    assert campaign.ask().state == "running"


@pytest.mark.parametrize(
    ("fields", "size"),
    [
        ({"inputs": cube(50), "surrogate": {"method": "chaos", "degree": 6}}, "32,468,436 terms"),
        ({"inputs": cube(30), "initial_design": {"method": "smolyak", "level": 12}}, "1,489,075,606,273 points"),
    ],
)
def test_oversize_choices_are_refused_with_their_size(http, fields, size):
    answer = http.post("/v1/campaigns", json=make_spec(**fields))
    assert answer.status_code == 422 and size in answer.text


@pytest.mark.parametrize(
    ("design", "model"), [({"method": "smolyak", "level": 2}, "chaos"), ({"method": "optimal", "criterion": "A"}, "gp")]
)
def test_divergence_resampling_follows_a_fixed_design(create, design, model):
    campaign = create(
        initial_design=design, strategy={"method": "pdr", "model": model}, surrogate={"method": "chaos"}, budget=13
    )
    output = finish(campaign, lambda x1, x2: x1 + 2 * x2)
    assert campaign.status().counts.completed == 13
    assert estimates(output.first) == pytest.approx([0.2, 0.8])
    terms = campaign.coefficients().outputs["y"][:3]
    assert [term.degrees for term in terms] == [{}, {"x2": 1}, {"x1": 1}]
    assert [term.coefficient for term in terms] == pytest.approx([1.5, 3**-0.5, 12**-0.5])
