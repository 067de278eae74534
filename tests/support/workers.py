"""What the workers' tests share."""

import time
from pathlib import Path

import psutil

from fewruns.discovery import state_directory

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
# Prints x1 + 2·x2, given them as arguments.
LINEAR = """awk -v a="$1" -v b="$2" 'BEGIN { printf "%.17g\\n", a + 2 * b }'"""


def design(size):
    """A campaign of `size` runs, for which nothing is fitted."""
    return {"initial_design": {"method": "lhs", "size": size}, "strategy": "none"}


def script(text, name="simulate"):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.03)
    return found


def lines(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def spooled(uid):
    return list((state_directory() / "spool" / uid).glob("*.json"))


def assert_linear(campaign, count):
    """Every run has the right result, recorded once."""
    runs = campaign.runs()
    assert [run.state for run in runs] == ["completed"] * count
    for run in runs:
        assert abs(run.outputs["y"] - run.inputs["x1"] - 2 * run.inputs["x2"]) < 1e-12
        assert campaign.inspect(run.id).history == []
