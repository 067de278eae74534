"""Which points an ask gets, alone and in a crowd."""

import math
from itertools import combinations

import pytest

from tests.support.crowds import metric, together
from tests.support.specs import FILLING, linear, uniform

PLANS = 'fewruns_job_seconds_count{job="plan"}'


def test_simultaneous_asks_never_pass_the_budget(create):
    campaign = create(budget=10)
    batches = together(64, lambda _: campaign.ask())
    points = [tuple(run.inputs.values()) for batch in batches for run in batch]
    assert len(set(points)) == len(points) == 10
    assert {(batch.state, batch.retry_after) for batch in batches if not batch} == {("waiting", 1)}


@pytest.mark.parametrize("model", [linear, lambda inputs: math.sin(6 * inputs["x1"]) * inputs["x2"]])
def test_simultaneous_asks_get_well_separated_points(create, model):
    campaign = create(budget=100)
    for run in campaign.ask(campaign.status().initial_size):
        run.tell(model(run.inputs))
    points = together(8, lambda _: list(campaign.ask()[0].inputs.values()))
    assert min(math.dist(*pair) for pair in combinations(points, 2)) > 0.05


def test_a_crowd_and_a_watcher_leave_every_row(create):
    campaign = create(**FILLING, surrogate={"method": "chaos", "degree": 2})

    def act(index):
        if index == 16:
            return [campaign.indices().runs for _ in range(5)]
        return [run.tell(linear(run.inputs)).id for _ in range(20) for run in campaign.ask()]

    *told, watched = together(17, act)
    assert sorted(run_id for ids in told for run_id in ids) == [run.id for run in campaign.runs()] == [*range(1, 321)]
    assert watched == sorted(watched)
    assert campaign.status().counts.completed == 320


def test_a_lone_client_gets_the_sequence_of_its_seed_however_it_is_watched(create):
    def sequence(seed, watch):
        campaign = create(budget=19, seed=seed)
        for run in campaign:
            run.tell(math.sin(6 * run.inputs["x1"]) * run.inputs["x2"])
            if watch and run.id > 14:
                campaign.indices(wait=0)
        return [run.inputs for run in campaign.runs()]

    first = sequence(1, watch=False)
    assert first == sequence(1, watch=True)
    assert first[0] != create(seed=2).ask()[0].inputs


def test_one_plan_serves_several_asks_until_its_model_is_out_of_date(create, client):
    campaign = create(budget=200, initial_design={"size": 36})

    def plans_for(count):
        before = metric(client, PLANS)
        for run in campaign.ask(count):
            run.tell(linear(run.inputs))
        return metric(client, PLANS) - before

    assert plans_for(36) == 0
    assert [plans_for(1), plans_for(1), plans_for(1)] == [1, 0, 0]
    assert [plans_for(20), plans_for(1)] == [1, 1]


def test_an_ask_that_will_not_wait_is_told_to_come_back(create):
    campaign = create(initial_design={"method": "none"}, **FILLING)
    batch = campaign.ask(wait=0)
    assert (batch.state, batch.retry_after, campaign.status().counts.pending) == ("waiting", 1, 0)
    assert len(campaign.ask(3)) == 3


def test_shells_get_a_table_and_the_state_in_a_header(create, http):
    material = {"name": "the material", "distribution": "categorical", "values": ["cast iron", True]}
    campaign = create(inputs=[uniform("x1"), material], budget=2)
    answer = http.post(f"{campaign.path}/ask?format=tsv", json={"count": 2})
    header, *rows = (line.split("\t") for line in answer.text.splitlines())
    assert (header, answer.headers["fewruns-state"]) == (["id", "x1", "the material"], "running")
    assert [(int(row[0]), float(row[1])) for row in rows] == [(run.id, run.inputs["x1"]) for run in campaign.runs()]
    assert {row[2] for row in rows} == {"cast iron", "true"}
    empty = http.post(f"{campaign.path}/ask?format=tsv")
    assert (empty.text, empty.headers["fewruns-state"]) == ("id\tx1\tthe material\n", "waiting")
