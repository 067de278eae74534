"""A campaign from its first ask to its end, and what its owner can change on the way."""

import pytest

from fewruns.errors import Conflict, InvalidInput, NotFound
from tests.support.specs import FILLING, linear, make_spec


def finish(campaign):
    for run in campaign:
        run.tell(linear(run.inputs))
    return campaign.status()


def test_with_no_budget_it_stops_when_the_intervals_are_narrow(create):
    campaign = create()
    status = finish(campaign)
    assert (status.state, status.reason, status.tolerance) == ("finished", "converged", 0.02)
    assert status.initial_size <= status.counts.completed < 40
    output = campaign.indices().outputs["y"]
    assert output.half_width <= 0.02
    assert output.total["x1"].estimate == pytest.approx(0.2, abs=0.01)
    campaign.correct(1, {"y": 9}, reason="a typing error")
    assert campaign.status().state == "running"


@pytest.mark.parametrize(("surprise", "state"), [(0, "finished"), (5, "running")])
def test_a_result_that_comes_after_convergence_is_weighed_too(create, surprise, state):
    campaign = create(initial_design={"size": 20})
    *design, straggler = campaign.ask(21)
    for run in design:
        run.tell(linear(run.inputs))
    assert finish(campaign).reason == "converged"
    straggler.tell(linear(straggler.inputs)["y"] + surprise)
    assert campaign.ask().state == state
    assert (campaign.indices().outputs["y"].half_width <= 0.02) == (state == "finished")


def test_it_does_not_converge_before_its_initial_design_is_done(create):
    campaign = create(initial_design={"size": 30})
    straggler, *others = campaign.ask(30)
    for run in others:
        run.tell(linear(run.inputs))
    assert campaign.ask().state == "running"
    straggler.tell(linear(straggler.inputs))
    assert finish(campaign).reason == "converged"


def test_the_budget_counts_failures_but_not_outside_runs_and_can_be_raised(create):
    campaign = create(**FILLING | {"budget": 3})
    campaign.add_runs([{"inputs": {"x1": 0.5, "x2": 0.5}, "outputs": {"y": 1.5}}])
    campaign.ask()[0].fail("mesh failed")
    status = finish(campaign)
    assert (status.reason, status.proposed) == ("budget", 3)
    assert dict(status.counts) == {"pending": 0, "completed": 3, "failed": 1}
    assert campaign.change(budget=5).state == "running"
    assert finish(campaign).counts.completed == 5


def test_a_finite_space_is_exhausted(create):
    switches = [{"name": name, "distribution": "categorical", "values": [False, True]} for name in ("x1", "x2")]
    campaign = create(inputs=switches, budget=10)
    batch = campaign.ask(10)
    assert len({tuple(run.inputs.values()) for run in batch}) == len(batch) == 4
    assert campaign.ask().state == "waiting"
    for run in batch:
        run.tell(linear(run.inputs))
    assert campaign.ask().reason == "exhausted"


def test_raising_a_smolyak_level_reuses_every_run(create):
    grid = {"strategy": {"method": "none"}, "initial_design": {"method": "smolyak", "level": 1}}
    campaign = create(**grid)
    for run in campaign.ask(1000):
        run.tell(linear(run.inputs))
    assert campaign.status().reason == "exhausted"
    raised = campaign.change(level=3)
    assert raised.state == "running"
    assert finish(campaign).counts.completed == raised.initial_size
    direct = create(**grid | {"initial_design": {"method": "smolyak", "level": 3}}).ask(1000)
    assert {tuple(run.inputs.values()) for run in campaign.runs()} == {tuple(run.inputs.values()) for run in direct}
    with pytest.raises(InvalidInput, match="raise the level"):
        campaign.change(level=2)


def test_a_refused_change_changes_nothing(create):
    campaign = create(**FILLING)
    before = campaign.status()
    with pytest.raises(InvalidInput, match="smolyak"):
        campaign.change(paused=True, surrogate={"method": "chaos", "solver": "projection"})
    assert campaign.status() == before


def test_a_method_is_changed_by_its_name_and_a_wrong_guess_is_told_the_fields(create):
    campaign = create(**FILLING)
    spec = campaign.change(strategy="pdr", surrogate="chaos").spec
    assert (spec.strategy.method, spec.surrogate.method) == ("pdr", "chaos")
    with pytest.raises(InvalidInput, match=r"state: unknown field.*paused"):
        campaign.change(state="paused")


def test_a_paused_campaign_hands_out_nothing_and_still_takes_results(create):
    campaign = create(**FILLING)
    (run,) = campaign.ask()
    campaign.pause()
    batch = campaign.ask()
    assert (batch, batch.state, batch.retry_after) == ([], "paused", 5)
    assert run.tell(1).state == "completed"
    campaign.resume()
    assert len(campaign.ask()) == 1


def test_deleting_archives_and_only_an_archived_campaign_is_erased(client):
    spec = make_spec(**FILLING)
    campaign = client.create(spec)
    (run,) = campaign.ask()
    with pytest.raises(Conflict, match="archive"):
        campaign.purge()
    old = campaign.archive()
    assert campaign.name not in [status.name for status in client.campaigns()]
    for refused in (campaign.ask, lambda: client.create(spec)):
        with pytest.raises(Conflict, match="archived"):
            refused()
    run.tell(1)
    assert campaign.restore().counts.completed == 1
    campaign.archive()
    campaign.purge()
    with pytest.raises(NotFound):
        campaign.status()
    new = client.create(spec).status()
    assert (new.counts.completed, new.uid == old.uid) == (0, False)


def test_indices_cover_every_acknowledged_result_unless_asked_not_to_wait(create):
    campaign = create(**FILLING)
    *runs, last = campaign.ask(13)
    for run in runs:
        run.tell(linear(run.inputs))
    unfitted = campaign.indices(wait=0)
    assert unfitted.stale and unfitted.outputs["y"].first is None
    assert (campaign.indices().runs, campaign.indices(wait=0).stale) == (12, False)
    last.tell(linear(last.inputs))
    old, new = campaign.indices(wait=0), campaign.indices()
    assert [(old.runs, old.stale), (new.runs, new.stale)] == [(12, True), (13, False)]
    with pytest.raises(InvalidInput, match=r"points\[1\], column 'x2'"):
        campaign.predict([{"x1": 0, "x2": 0}, {"x1": 0}])
