import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from fewruns.workers import ImportedFunction, SimulatorError
from tests.support.specs import linear, uniform
from tests.support.workers import assert_linear, design, is_gone, lines


def test_jobs_run_at_the_same_time(create):
    campaign, together = create(**design(8)), threading.Barrier(4, timeout=30)

    def simulate(x1, x2):
        together.wait()
        return x1 + 2 * x2

    assert campaign.run(simulate, jobs=4).state == "finished"
    assert_linear(campaign, 8)


def test_an_executor_takes_the_turns_and_max_runs_is_exact(create):
    campaign = create(**design(9))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert campaign.run(linear, executor=pool, max_runs=5).state == "running"
    assert_linear(campaign, 5)


def test_inputs_of_every_law_come_back_unchanged(create):
    inputs = [
        uniform("x"),
        {"name": "n", "distribution": "integer", "lower": 1, "upper": 5},
        {"name": "c", "distribution": "categorical", "values": [True, 2, 2.5, "é"]},
        {"name": "k", "distribution": "constant", "value": 3},
        {"name": "t", "distribution": "angle"},
        {"name": "w", "distribution": "disk", "radius": 2, "axes": ["r", "a"]},
        {"name": "g", "distribution": "loguniform", "lower": 1e-9, "upper": 1},
    ]
    campaign = create(inputs=inputs, **design(8))
    campaign.run(lambda **given: given["x"])
    assert [campaign.inspect(run.id).history for run in campaign.runs()] == [[]] * 8


def test_a_function_with_other_parameters_is_refused_before_any_run(create):
    campaign = create(**design(3))
    for function in (lambda a, b: 0, lambda x1: 0):
        with pytest.raises(SimulatorError, match="takes neither the inputs 'x1', 'x2'"):
            campaign.run(function)
    assert campaign.runs() == []


def test_quick_failures_do_not_stop_a_worker_whose_slow_run_works(create):
    campaign, calls = create(**design(10)), count()

    def simulate(x1, x2):
        if (call := next(calls)) == 0:
            time.sleep(1)
        return 1 / (not 1 <= call <= 5)

    counts = campaign.run(simulate, jobs=2).counts
    assert (counts.completed, counts.failed) == (5, 5)
    error = next(run.error for run in campaign.runs() if run.error)
    assert error.startswith("ZeroDivisionError: division by zero") and "in simulate" in error


def test_a_simulator_that_breaks_midway_does_not_spend_the_budget(create):
    campaign, calls = create(**design(40)), count()
    with pytest.raises(SimulatorError, match="8 runs in a row failed"):
        campaign.run(lambda x1, x2: 1 / (next(calls) < 3), give_up_after=2)
    assert campaign.status().proposed == 11


def test_an_imported_function_may_print_raise_crash_or_hang(create, cli, server):
    Path("model.py").write_text(f"""
import os, time
open("imports", "a").write(f"{{os.getpid()}}\\n")

def f(x1, x2):
    print('{{"outputs": "not a message"}}')
    assert {server.token!r} not in os.environ.values()
    match os.path.basename(os.getcwd()):
        case "2": raise ValueError("mesh too coarse")
        case "3": os._exit(9)
        case "5": time.sleep(60)
    return x1 + 2 * x2
""")
    campaign = create(**design(6))
    cli("work", campaign.name, "--function", "model:f", "--timeout", 4)
    runs = campaign.runs()
    reasons = [run.error and run.error.splitlines()[0] for run in runs]
    assert reasons == [None, "ValueError: mesh too coarse", "exit status 9", None, "timed out after 4 s", None]
    assert "not a message" in runs[1].error and 'model.py", line 9' in runs[1].error
    assert runs[5].outputs == linear(runs[5].inputs)
    assert len(lines("imports")) == 3 and all(map(is_gone, lines("imports")))


def test_a_function_that_cannot_be_imported_fails_no_run(create):
    Path("code").mkdir()
    Path("code/model.py").write_text("import not_installed")
    campaign = create(**design(3))
    with pytest.raises(SimulatorError, match="No module named 'not_installed'"):
        campaign.run(ImportedFunction("code/model.py:f"))
    assert campaign.status().counts.failed == 0
