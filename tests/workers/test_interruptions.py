"""No result is lost, and no process is left, whatever happens to the worker or its server."""

import json
import os
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from fewruns import Client
from fewruns.errors import FewrunsError, Unauthorized, Unavailable
from fewruns.workers import Command
from fewruns.workers.spool import Spool
from tests.support.specs import linear, make_spec
from tests.support.workers import LINEAR, assert_linear, design, is_gone, lines, script, spooled, until


@pytest.fixture
def start_worker(spawn, server):
    def start(campaign, program, *options, server=server):
        words = ["work", campaign.name, *options, "--", program, "{x1}", "{x2}"]
        return spawn("-m", "fewruns", *words, env=server.environment)

    return start


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ends_the_process_group_and_gives_the_run_back(create, start_worker, number):
    campaign, pids = create(**design(3)), Path.cwd() / "pids"
    # What it prints when it is told to stop is not its result.
    program = script(f"trap 'echo 5; exit 0' TERM; sleep 60 & echo $! $$ > {pids}; wait")
    ignored = signal.signal(signal.SIGINT, signal.default_int_handler)  # A child would inherit SIG_IGN.
    worker = start_worker(campaign, program)
    signal.signal(signal.SIGINT, ignored)
    (started,) = until(lambda: lines(pids))
    worker.send_signal(number)
    assert worker.wait(30) == 128 + number
    assert all(map(is_gone, started.split())) and "Traceback" not in worker.log.read_text()
    (run,) = campaign.runs()
    assert (run.state, run.lease_expires) == ("pending", None)


def test_a_scheduler_that_signals_the_program_first_fails_no_run(create, start_worker):
    campaign, pids = create(**design(3)), Path.cwd() / "pids"
    worker = start_worker(campaign, script(f"echo $$ > {pids}; exec sleep 60"))
    os.kill(int(until(lambda: lines(pids))[0]), signal.SIGTERM)
    time.sleep(0.2)
    worker.terminate()
    worker.wait(30)
    assert [(run.state, run.lease_expires) for run in campaign.runs()] == [("pending", None)]


def test_a_killed_worker_leaves_no_orphan(create, start_worker):
    pids = Path.cwd() / "pids"
    worker = start_worker(create(**design(3)), script(f"sleep 60 & echo $! $$ > {pids}; wait"))
    (started,) = until(lambda: lines(pids))
    worker.kill()
    until(lambda: all(map(is_gone, started.split())), 10)


def test_heartbeats_hold_a_run_for_longer_than_its_lease(create):
    campaign, offered = create(**design(2)), []
    campaign.ask()[0].tell(0)

    def simulate(x1, x2):
        time.sleep(2)
        offered.extend(campaign.ask())
        return 1

    campaign.run(simulate, lease_seconds=1.5)
    assert offered == []


@pytest.mark.parametrize("meanwhile", ["tell", "fail"])
def test_a_run_is_ended_if_another_has_its_result_but_not_if_another_failed(create, meanwhile):
    campaign, pids = create(**design(2)), Path.cwd() / "pids"
    campaign.ask()[0].tell(0)
    program = script(f"echo $$ > {pids}; sleep {60 if meanwhile == 'tell' else 1.5}; echo 7")

    def other_worker():
        until(pids.exists)
        campaign.tell(2, 3) if meanwhile == "tell" else campaign.fail(2, "out of memory")

    threading.Thread(target=other_worker).start()
    campaign.run(Command([program], timeout=30), lease_seconds=1)
    run = campaign.inspect(2)
    expected = ({"y": 3}, []) if meanwhile == "tell" else ({"y": 7}, ["replaced"])
    assert (run.outputs, [event.kind for event in run.history]) == expected


def test_results_outlive_a_refused_token_and_runs_under_way_are_finished(create, server, cli):
    campaign, both = create(**design(6)), threading.Barrier(2, timeout=30)
    limited = Client(server.url, campaign.create_token("node").token).campaign(campaign.name)

    def simulate(inputs):
        if both.wait():
            campaign.revoke_token("node")
        else:
            time.sleep(1.5)
        return linear(inputs)

    with pytest.raises(Unauthorized):
        limited.run(simulate, jobs=2)
    assert len(spooled(campaign.status().uid)) == 2
    assert json.loads(cli("work", campaign.name, "--send", "--json").stdout) == {"sent": 2, "left": 0}
    assert_linear(campaign, 2)


def test_results_outlive_the_server_and_the_worker(start_server, start_worker):
    server, here = start_server(), Path.cwd()
    campaign = server.client().create(make_spec(**design(6)))
    uid = campaign.status().uid
    program = script(f"echo $1 >> {here}/calls; until [ -e {here}/go ]; do sleep 0.05; done; {LINEAR}")
    endings = [signal.SIGKILL, signal.SIGTERM, None]
    workers = [start_worker(campaign, program, "--patience", 60, server=server) for _ in endings]
    impatient = start_worker(campaign, program, "--patience", 1, server=server)
    until(lambda: len(lines("calls")) == 4)
    server.kill()
    Path("go").touch()
    until(lambda: len(spooled(uid)) == 4)
    for worker, number in zip(workers, endings[:2], strict=False):
        worker.send_signal(number)
        worker.wait(30)
    assert impatient.wait(30) == 1
    assert "undelivered results: 4" in impatient.log.read_text() and "cannot reach" in impatient.log.read_text()
    server.start()
    assert workers[2].wait(60) == 0
    assert_linear(campaign, 6)
    assert len(lines("calls")) == 6 and spooled(uid) == []


def test_a_new_worker_sends_the_spool_first_and_keeps_what_it_cannot(create, caplog):
    campaign = create(**design(2))
    spool, (run,) = Spool(campaign, campaign.status().uid), campaign.ask()
    spool.keep({"id": run.id, "inputs": run.inputs, "outputs": linear(run.inputs)})
    stray = spool.keep({"id": 99, "inputs": run.inputs, "outputs": {"y": 1}})
    campaign.run(linear)
    assert_linear(campaign, 2)
    assert spool.waiting() == [stray] and f"cannot deliver {stray}" in caplog.text


def test_a_spool_that_stops_working_costs_no_result(create, caplog):
    campaign = create(**design(2))
    directory = Spool(campaign, campaign.status().uid).directory
    campaign.run(lambda inputs: (directory.exists() and directory.rmdir()) or linear(inputs))
    assert_linear(campaign, 2)
    assert "so here is the result" in caplog.text


def test_a_worker_with_nowhere_to_spool_does_not_start(create, monkeypatch):
    Path("file").touch()
    monkeypatch.setenv("FEWRUNS_STATE_DIR", "file")
    with pytest.raises(FewrunsError, match="set FEWRUNS_STATE_DIR"):
        create(**design(2)).run(linear)


def test_nodes_that_cannot_reach_the_server_are_told_from_an_outage(create, monkeypatch):
    class Elsewhere(ThreadPoolExecutor):
        """Its tasks find nothing listening where the server is."""

        def submit(self, task, assignment, *arguments):
            return super().submit(task, replace(assignment, id="elsewhere", url=url), *arguments)

    monkeypatch.setattr("fewruns.workers.station.BLIP_SECONDS", 0)
    with socket.socket() as closed, Elsewhere(1) as executor:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(Unavailable, match="answers here, but not where the runs are done"):
            create(**design(2)).run(linear, executor=executor)
