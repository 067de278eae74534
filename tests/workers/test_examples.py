"""The files in docs/examples, run as their readers would."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from benchmarks.circuit import brute_force
from fewruns.client.spec_files import read_spec
from tests.support.requirements import require, require_program
from tests.support.workers import EXAMPLES, LINEAR, design, lines, script


@pytest.fixture
def shell(server):
    """Runs a command in a copy of the examples, where `fewruns` and the test's own programs are on the path."""
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    script(f'exec "{sys.executable}" -m fewruns "$@"', "fewruns")
    environment = {**os.environ, **server.environment, "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}

    def run(*words):
        done = subprocess.run(words, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def sallen_key(r1, r2, c1, c2, rf, rg):
    """The cutoff and peak of the same circuit, from its transfer function."""
    natural = 1 / np.sqrt(r1 * r2 * c1 * c2)
    q = 1 / (natural * ((r1 + r2) * c2 - r1 * c1 * rf / rg))
    b = 1 - 1 / (2 * q**2)
    cutoff = natural / (2 * np.pi) * np.sqrt(b + np.sqrt(b**2 + 10**0.3 - 1))
    return np.array([cutoff, -10 * np.log10(1 - b**2)])


def test_the_circuit_converges_to_the_indices_that_brute_force_gives(shell, client):
    require_program("ngspice")
    shell("fewruns", "create", "filter.toml")
    # The array script holds the manual's second command.
    assert "filter is finished (converged)" in shell("bash", "slurm-array.sh")
    campaign = client.campaign("filter")
    for run in campaign.runs():
        assert list(run.outputs.values()) == pytest.approx(sallen_key(*run.inputs.values()), rel=2e-3)
    exact = brute_force(lambda points: sallen_key(*points), 2**14)
    for row, output in enumerate(campaign.indices().outputs.values()):
        assert [it.estimate for it in output.first.values()] == pytest.approx(exact.first_order[row], abs=0.02)
        assert [it.estimate for it in output.total.values()] == pytest.approx(exact.total_order[row], abs=0.02)


def test_the_curl_loop_finishes_a_campaign_with_some_failures(shell, create):
    require_program("curl")
    campaign = create(**design(10))
    program = script(
        f'[ -z "$FEWRUNS_TOKEN" ] || exit 1; case $1 in 0.9*) exit 1;; 0.8*) echo .5D0;; *) {LINEAR};; esac'
    )
    shell("bash", "curl-loop.sh", campaign.name, "y", program)
    for run in campaign.runs():
        x1, x2 = run.inputs.values()
        assert run.outputs == (None if x1 > 0.9 else {"y": 0.5 if x1 > 0.8 else pytest.approx(x1 + 2 * x2)})
    assert len(lines(f"{campaign.name}-results.log")) == 10 and campaign.status().state == "finished"


def test_the_jobqueue_script_works_on_a_stand_in_for_slurm(shell, create):
    require_program("ngspice")
    require(find_spec("dask_jobqueue") and find_spec("cryptography"), "the dask extra")
    campaign = create(**read_spec(Path("filter.toml")) | {"name": "queued", "budget": 4})
    program = Path("jobqueue.py")
    program.write_text(program.read_text().replace('campaign("filter")', 'campaign("queued")'))
    # Only the first job leaves the queue.
    script(
        'if mkdir started 2> /dev/null; then bash -c "$(cat "$1")" > job.log 2>&1 & echo $! > pid; fi; echo $$',
        "sbatch",
    )
    script("[ ! -e pid ] || kill $(cat pid) 2> /dev/null; rm -f pid", "scancel")
    shell(sys.executable, "jobqueue.py", "slurm", "lo" if sys.platform == "linux" else "lo0")
    assert campaign.status().counts.completed == 4
