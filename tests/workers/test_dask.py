import os
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.requirements import require
from tests.support.specs import make_spec
from tests.support.workers import LINEAR, assert_linear, design, is_gone, lines, script, until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def start_dask(spawn):
    """Starts a scheduler with some worker processes, which nothing restarts, and gives its file."""
    require(find_spec("distributed"), "the package distributed")

    def start(workers, **settings):
        file = Path.cwd() / "scheduler.json"
        spawn("-m", "distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, env=settings)
        for _ in range(workers):
            spawn(
                "-m", "distributed.cli.dask_worker", *LOOPBACK, "--scheduler-file", file, "--no-nanny", "--nthreads", 1
            )
        until(lambda: lines(file))
        return file

    return start


def test_every_result_is_recorded_once_though_a_worker_is_killed_and_the_server_restarts(
    start_dask, start_server, spawn
):
    scheduler, server, here = start_dask(workers=2), start_server(), Path.cwd()
    campaign = server.client().create(make_spec(**design(10)))
    program = script(f"echo $PPID $$ >> {here}/calls; until [ -e {here}/go ]; do sleep 0.05; done; {LINEAR}")
    words = ["-m", "fewruns", "work", campaign.name, "--dask", scheduler, "--", program, "{x1}", "{x2}"]

    # Stopping the command ends the runs on the cluster, and gives them back.
    driver = spawn(*words, env=server.environment)
    until(lambda: len(lines("calls")) == 2)
    driver.terminate()
    assert driver.wait(30) == 143
    assert all(is_gone(call.split()[1]) for call in lines("calls"))
    assert [run.lease_expires for run in campaign.runs()] == [None, None]

    driver = spawn(*words, env=server.environment)
    until(lambda: len(lines("calls")) == 4)
    dask_worker, simulator = lines("calls")[-1].split()
    server.kill()
    os.kill(int(dask_worker), signal.SIGKILL)
    until(lambda: is_gone(simulator))
    Path("go").touch()
    until(lambda: "cannot reach" in driver.log.read_text())
    server.start()
    assert driver.wait(90) == 0, driver.log.read_text()
    assert_linear(campaign, 10)
    assert len(lines("calls")) == 2 + 10 + 1  # Only the killed run was done again.
    assert all(server.token not in log.read_text() for log in here.glob("*.log"))


def test_a_function_that_kills_its_dask_worker_is_a_failed_run(start_dask, create):
    import distributed

    scheduler = start_dask(workers=2, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0")
    campaign = create(**design(5))
    with distributed.Client(scheduler_file=str(scheduler)) as client:
        campaign.run(lambda x1, x2: os._exit(1) if x1 > 0.8 else x1, executor=client, jobs=1)
    (failed,) = [run for run in campaign.runs() if run.state != "completed"]
    assert failed.inputs["x1"] > 0.8 and failed.error.startswith("the run kept killing the process")
