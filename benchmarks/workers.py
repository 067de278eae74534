"""How busy the service keeps its workers, and what a worker adds to each run.

    python -m benchmarks.workers [--jobs 8] [--seconds 2] [--budget 160] [--problem ishigami]

The simulator sleeps, and the campaign has the default strategy. The busy share is the time spent in the simulator,
over the workers' time from the first run's start to the last one's end.
"""

import argparse
import tempfile
import time

import numpy as np

from fewruns.client.launching import temporary_server
from fewruns.workers import Command, Directories, ImportedFunction
from fewruns_designs.problems import PROBLEMS

INSTANT_RUNS = 200


def busy_share(client, problem, jobs, seconds, budget):
    spans = []

    def simulate(inputs):
        started = time.monotonic()
        time.sleep(seconds)
        spans.append((started, time.monotonic()))
        return problem.model(np.array([list(inputs.values())]))

    client.create({"name": "busy", "inputs": problem.inputs, "outputs": ["y"], "budget": budget}).run(
        simulate, jobs=jobs
    )
    starts, ends = np.transpose(spans)
    return (ends - starts).sum() / (jobs * (ends.max() - starts.min()))


def cost_of_a_run(client, name, simulator):
    """Seconds for each run of a simulator that does nothing: the ask, the directory, the spool and the tell."""
    design = {"initial_design": {"method": "sobol", "size": INSTANT_RUNS + 1}, "strategy": "none"}
    campaign = client.create({"name": name, "inputs": PROBLEMS["ishigami"].inputs, "outputs": ["y"], **design})
    campaign.ask()[0].tell(0)
    started = time.monotonic()
    campaign.run(simulator)
    return (time.monotonic() - started) / INSTANT_RUNS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--budget", type=int, default=160)
    parser.add_argument("--problem", choices=PROBLEMS, default="ishigami")
    options = parser.parse_args()
    with temporary_server() as server, server.client() as client, tempfile.TemporaryDirectory() as scratch:
        share = busy_share(client, PROBLEMS[options.problem], options.jobs, options.seconds, options.budget)
        print(f"{options.jobs} workers, {options.budget} runs of {options.seconds:g} s: busy {share:.1%} of the time")
        simulators = {
            "function": len,
            "imported-function": ImportedFunction("builtins:len", directories=Directories(scratch)),
            "command": Command(["echo", "1"], directories=Directories(scratch)),
        }
        for name, simulator in simulators.items():
            print(f"{name}: {1000 * cost_of_a_run(client, name, simulator):.1f} ms a run")


if __name__ == "__main__":
    main()
