"""The time of each feature through HTTP, the Python client and the command line, on a small and a large campaign.

    python -m benchmarks.interfaces

A result is told before each call, so no analysis comes from the cache. Each figure is the median of three calls.
"""

import os
import statistics
import subprocess
import sys
import time

import httpx
import numpy as np

from benchmarks.scale import filled
from benchmarks.speed import model
from fewruns.client.launching import temporary_server

SIZES = (50, 3), (2000, 20)


def features(campaign, http, cli):
    """Each feature's three calls. They take a run that is pending."""
    point = dict.fromkeys(campaign.spec.columns, 0.5)

    def view(name):
        return lambda _: http("GET", f"/{name}"), lambda _: getattr(campaign, name)(), lambda _: cli(name)

    return {
        "status": (lambda _: http("GET", ""), lambda _: campaign.status(), lambda _: cli("status")),
        "ask": (lambda _: http("POST", "/ask"), lambda _: campaign.ask(), lambda _: cli("ask")),
        "tell": (
            lambda run: http("POST", f"/runs/{run.id}/result", json={"outputs": {"y": result(run)}}),
            lambda run: run.tell(result(run)),
            lambda run: cli("tell", run.id, f"y={result(run)}"),
        ),
        "export": (lambda _: http("GET", "/runs?format=csv"), lambda _: campaign.table(), lambda _: cli("export")),
        "predict": (
            lambda _: http("POST", "/predict", json={"points": [point]}),
            lambda _: campaign.predict([point]),
            lambda _: cli("predict", *(f"{name}=0.5" for name in point)),
        ),
        **{name: view(name) for name in ("indices", "effects", "distribution", "validation", "history", "report")},
    }


def result(run):
    return model(np.array([list(run.inputs.values())]))[0]


def seconds(job, *arguments):
    started = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - started


def command(server, *words):
    options = {"env": {**os.environ, **server.environment}, "cwd": server.directory, "capture_output": True}
    subprocess.run([sys.executable, "-m", "fewruns", *map(str, words)], check=True, **options)


def column(server, client, runs, dimension):
    points, name = np.random.default_rng(runs).random((runs, dimension)), f"n{runs}"
    campaign = filled(client, name, points, model(points), initial_design="none", strategy="space_filling", budget=999)
    with httpx.Client(headers={"Authorization": f"Bearer {server.token}"}, timeout=600, trust_env=False) as session:

        def http(method, path, **options):
            session.request(method, f"{server.url}/v1/campaigns/{name}{path}", **options).raise_for_status()

        def fresh(call):
            told, pending = campaign.ask(2)
            told.tell(result(told))
            return seconds(call, pending)

        calls = features(campaign, http, lambda verb, *words: command(server, verb, name, *words))
        return {
            feature: " / ".join(f"{statistics.median(fresh(call) for _ in range(3)):.3f}" for call in ways)
            for feature, ways in calls.items()
        }


def main():
    with temporary_server() as server, server.client() as client:
        print(f"fewruns --help: {statistics.median(seconds(command, server, '--help') for _ in range(5)):.2f} s")
        columns = [column(server, client, *size) for size in SIZES]
    print("| Seconds by HTTP / client / command |", *(f"{runs:,} runs, {inputs} inputs |" for runs, inputs in SIZES))
    for feature in columns[0]:
        print(f"| `{feature}` |", *(f"{times[feature]} |" for times in columns))


if __name__ == "__main__":
    main()
