"""Large campaigns, through a real server: many inputs, many runs, a long series, and the pace of a lone client.

python -m benchmarks.scale
"""

import threading
import time

import numpy as np
import psutil

from benchmarks.speed import model
from fewruns.client.launching import temporary_server
from fewruns_designs.problems import cube


def filled(client, name, points, values, axis=None, **fields):
    inputs = cube(points.shape[1])
    campaign = client.create({"name": name, "inputs": inputs, "outputs": [{"name": "y", "axis": axis}], **fields})
    names = [law["name"] for law in inputs]
    rows = zip(points.tolist(), values.tolist(), strict=True)
    campaign.add_runs({"inputs": dict(zip(names, x, strict=True)), "outputs": {"y": y}} for x, y in rows)
    return campaign


def analysed(server, campaign, title):
    """The indices, after printing their time and the largest of the server's processes meanwhile."""
    process, peak, done = psutil.Process(server.process.pid), [0], threading.Event()

    def watch():
        while not done.wait(0.05):
            peak.append(max(it.memory_info().rss for it in (process, *process.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    output = campaign.indices().outputs["y"]
    done.set()
    print(f"{title}: {time.perf_counter() - started:.2f} s, {max(peak) / 2**20:.0f} MB, Q² {output.q2:.4f}", flush=True)
    return output


def pace(client, rng):
    """A result and the next ask, from the 100th result of 10 inputs to the 140th."""
    points = rng.random((100, 10))
    campaign, spans = filled(client, "pace", points, model(points), initial_design="none", budget=41), []
    (run,) = campaign.ask()
    for _ in range(40):
        started = time.perf_counter()
        run.tell(model(np.array([list(run.inputs.values())]))[0])
        (run,) = campaign.ask()
        spans.append(time.perf_counter() - started)
    print(f"result and next ask: mean {np.mean(spans):.3f} s, 95th percentile {np.quantile(spans, 0.95):.2f} s")


def main():
    rng = np.random.default_rng(0)
    with temporary_server() as server, server.client() as client:
        pace(client, rng)
        points, times = rng.random((200, 8)), np.linspace(0.01, 5, 500)
        decay, pulse = 0.2 + points[:, :1] * points[:, 2:3], 2 + 2 * points[:, 1:2] + points[:, 3:4]
        series = model(points)[:, None] * np.exp(-decay * times) * np.cos(pulse * times)
        analysed(server, filled(client, "scalar", points, series[:, 100]), "one step of a series, 200 runs, 8 inputs")
        analysed(server, filled(client, "series", points, series, axis=times.tolist()), "all its 500 steps")

        points, active = rng.random((500, 100)), rng.choice(100, 10, replace=False)
        output = analysed(server, filled(client, "wide", points, model(points[:, active])), "100 inputs, 500 runs")
        largest = np.argsort([-index.estimate for index in output.total.values()])[:10]
        print(f"  {len(set(largest) & set(active))} of its ten largest totals are the active inputs'")
        for runs, dimension in (20_000, 10), (100_000, 10), (2000, 200):
            points = rng.random((runs, dimension))
            analysed(server, filled(client, f"n{runs}", points, model(points)), f"{dimension} inputs, {runs:,} runs")


if __name__ == "__main__":
    main()
