"""Who holds a point, and for how long."""

import time
from datetime import UTC, datetime

import pytest

from fewruns.errors import LeaseLost
from tests.support.crowds import eventually
from tests.support.specs import FILLING, linear, make_spec

INSTANT = 1e-6


def test_a_late_result_is_kept_and_the_next_holder_learns_of_it(create):
    campaign = create(**FILLING)
    (slow,) = campaign.ask(lease_seconds=INSTANT)
    (second,) = campaign.ask()
    assert (second.id, second.inputs, second.attempt) == (slow.id, slow.inputs, 2)
    assert slow.tell(1.5).outputs == {"y": 1.5}
    with pytest.raises(LeaseLost):
        second.heartbeat()


def test_an_earlier_holder_cannot_release_or_shorten_the_present_lease(create):
    campaign = create(**FILLING)
    (slow,) = campaign.ask(lease_seconds=INSTANT)
    campaign.ask()
    slow.heartbeat(lease_seconds=INSTANT)
    slow.release()
    assert campaign.ask()[0].id == 2


def test_a_run_fails_after_its_attempts_and_a_late_result_still_counts(create):
    campaign = create(**FILLING, max_attempts=2)
    for _ in range(3):
        campaign.ask()[0].release()
    first, again, other = (campaign.ask(lease_seconds=INSTANT)[0] for _ in range(3))
    assert (first.id, again.id, other.id) == (1, 1, 2)
    assert "2 attempts" in campaign.inspect(1).error
    assert first.tell(1.5).state == "completed"
    assert campaign.status().counts.failed == 0


def test_a_requeued_job_gets_its_point_again_by_its_key(create):
    campaign = create(**FILLING)
    (run,) = campaign.ask(resume="job-812.4", worker="node7")
    assert campaign.ask(resume="job-812.5", worker="node7")[0].id == 2
    assert campaign.ask(resume="job-812.4", worker="node9")[0].inputs == run.inputs
    run.tell(1)
    assert campaign.ask(resume="job-812.4")[0].id == 3


def test_the_loop_renews_its_lease_and_gives_the_run_back_when_left(create):
    campaign = create(**FILLING, lease_seconds=0.4)
    for run in campaign:
        granted = run.lease_expires
        eventually(lambda granted=granted: campaign.inspect(1).lease_expires > granted)
        break
    assert (campaign.inspect(1).state, campaign.inspect(1).lease_expires) == ("pending", None)


def test_after_a_crash_an_abandoned_point_is_offered_again_and_live_leases_go_on(start_server):
    server = start_server()
    client = server.client()
    short, long = client.create(make_spec(budget=5, lease_seconds=1)), client.create(make_spec(**FILLING))
    (abandoned,), (live,) = short.ask(), long.ask(lease_seconds=3)
    server.kill()
    time.sleep(max(0, (live.lease_expires - datetime.now(UTC)).total_seconds()))
    server.start()
    assert long.ask()[0].id == 2
    for run in short:
        run.tell(linear(run.inputs))
    assert (short.status().counts.completed, short.status().reason) == (5, "budget")
    assert (short.inspect(1).inputs, short.inspect(1).attempt) == (abandoned.inputs, 2)
