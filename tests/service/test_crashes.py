"""Killed servers, full disks, failed commits and lost fits. FEWRUNS_TEST_KILLS=20 runs the kills at full size."""

import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from fewruns.client.launching import LocalServer
from fewruns.errors import Unavailable
from tests.support.crowds import eventually, metric, together
from tests.support.specs import FILLING, linear, make_spec

KILLS = int(os.environ.get("FEWRUNS_TEST_KILLS", 2))


def survive_kills(servers):
    """Sixteen clients work on all the servers, while the first is killed again and again."""
    spec = make_spec(**FILLING | {"budget": 100_000})
    handles = [server.client(patience=90).create(spec) for server in servers]
    acknowledged, stop, moments = [], threading.Event(), random.Random(0)

    def work(index):
        while not stop.is_set():
            for run in handles[index % len(handles)].ask():
                run.tell(linear(run.inputs))
                acknowledged.append((run.id, run.inputs, linear(run.inputs), index % len(handles)))

    with ThreadPoolExecutor(16) as threads:
        workers = [threads.submit(work, index) for index in range(16)]
        try:
            for _ in range(KILLS):
                since = len(acknowledged)
                eventually(lambda since=since: sum(row[3] == 0 for row in acknowledged[since:]) > 16)
                time.sleep(moments.uniform(0, 0.3))
                servers[0].kill()
                servers[0].start()
        finally:
            stop.set()
    for worker in workers:
        worker.result()
    stored = [(run.id, run.inputs, run.outputs) for run in handles[0].runs()]
    assert stored == sorted((row[:3] for row in acknowledged), key=lambda row: row[0])
    assert len({tuple(inputs.values()) for _, inputs, _ in stored}) == len(stored)
    assert dict(handles[0].status().counts) == {"pending": 0, "completed": len(stored), "failed": 0}


def test_a_killed_server_keeps_every_acknowledged_result_once(start_server):
    server = start_server()
    survive_kills([server])
    children = fit_processes(server)
    server.kill()
    eventually(lambda: not any(is_alive(child) for child in children))


@pytest.fixture(scope="module")
def replicas(new_postgres, tmp_path_factory):
    settings = {"database": new_postgres(), "token": "one token for both"}
    first, second = (LocalServer(tmp_path_factory.mktemp("replica"), **settings) for _ in range(2))
    with first, second:
        yield first, second


def test_a_killed_replica_keeps_every_acknowledged_result_once(replicas):
    survive_kills(replicas)


def test_replicas_share_one_budget_and_fit_once(replicas):
    clients, spec = [replica.client() for replica in replicas], make_spec(budget=20)
    handles = together(2, lambda index: clients[index].create(spec))
    runs = [run for batch in together(64, lambda index: handles[index % 2].ask()) for run in batch]
    assert len({tuple(run.inputs.values()) for run in runs}) == len(runs) == 20
    for run in runs:
        run.tell(linear(run.inputs))
    assert {indices.runs for indices in together(8, lambda index: handles[index % 2].indices())} == {20}
    assert sum(metric(client, 'fewruns_job_seconds_count{job="view"}') for client in clients) == 1


def test_a_commit_that_fails_is_never_acknowledged(replicas):
    import psycopg

    campaign = replicas[0].client(patience=0).create(make_spec(**FILLING))
    (run,) = campaign.ask()
    with psycopg.connect(replicas[0].settings["database"], autocommit=True) as database:
        database.execute("CREATE FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE ''no''; END' LANGUAGE plpgsql")
        database.execute(
            "CREATE CONSTRAINT TRIGGER at_commit AFTER UPDATE ON runs INITIALLY DEFERRED "
            "FOR EACH ROW EXECUTE FUNCTION refuse()"
        )
        with pytest.raises(Unavailable, match="database failed"):
            run.tell(1)
        database.execute("DROP FUNCTION refuse CASCADE")
    assert campaign.inspect(run.id).state == "pending"
    assert run.tell(1).state == "completed"


@pytest.mark.skipif(not psutil.LINUX, reason="needs a limit on another process's file size")
def test_a_full_disk_is_never_acknowledged_and_the_server_recovers(start_server):
    server = start_server()
    campaign = server.client(patience=0).create(make_spec(**FILLING))
    runs, acknowledged = campaign.ask(100), []
    process, unlimited = psutil.Process(server.process.pid), psutil.RLIM_INFINITY
    process.rlimit(psutil.RLIMIT_FSIZE, ((server.directory / "fewruns.db-wal").stat().st_size + 300_000, unlimited))
    with pytest.raises(Unavailable, match="database failed"):
        for run in runs:
            acknowledged.append(run.tell(linear(run.inputs)).id)
    assert campaign.indices().runs == len(acknowledged) > 0
    process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    acknowledged.append(runs[-1].tell(1).id)
    assert [run.id for run in campaign.runs() if run.state == "completed"] == acknowledged


def fit_processes(server):
    return [child for parent in psutil.Process(server.process.pid).children() for child in parent.children()]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_fit_that_hangs_or_crashes_is_restarted_while_results_are_taken(start_server):
    server = start_server(fit_timeout=2)
    client = server.client(patience=60)
    (bystander,) = client.create(make_spec(**FILLING)).ask()
    for cause in ("hung", "crashed"):
        campaign = client.create(make_spec(initial_design={"method": "none"}, **FILLING))
        stopped = fit_processes(server)
        for process in stopped:
            process.suspend()
        batch = campaign.ask(wait=0.2)
        assert (batch.state, batch.retry_after) == ("waiting", 1)
        assert bystander.tell(1).state == "completed"
        for process in stopped if cause == "crashed" else []:
            process.kill()
        assert len(campaign.ask()) == 1
        assert metric(client, f'fewruns_fit_restarts_total{{cause="{cause}"}}') >= 1
