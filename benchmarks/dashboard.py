"""How soon a campaign of 10,000 runs opens in Chromium, and how much an open page slows its workers.

    python -m benchmarks.dashboard [--seconds 3] [--rounds 4]

The workers are those of `benchmarks.throughput`: their simulator costs nothing, so any load on the server shows.
An open page polls all the time, and has the server redraw for a fixed share of it. That cycle lasts minutes, so the
two phases are measured apart, in turn with no page at all, and weighted by their shares.
"""

import argparse
import math
import random
import re
import shutil
import statistics
import threading
import time
from contextlib import contextmanager, nullcontext
from functools import partial

import httpx
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.throughput import WORKERS, fewruns_worker, rate
from fewruns.client.launching import temporary_server
from fewruns.server.dashboard.findings import REST
from tests.dashboard.conftest import FLAGS

RUNS, INPUTS, POLL_SECONDS = 10_000, 5, 2


def large_campaign(client):
    names, draw = [f"x{index}" for index in range(INPUTS)], random.Random(0).random
    inputs = [{"name": name, "distribution": "uniform", "lower": 0, "upper": 1} for name in names]
    spec = {"name": "large", "inputs": inputs, "outputs": ["y"], "strategy": "space_filling", "budget": 90_000}
    campaign, points = client.create(spec), [{name: draw() for name in names} for _ in range(RUNS)]
    campaign.add_runs({"inputs": it, "outputs": {"y": math.fsum(it.values())}} for it in points)
    return campaign


def opening_seconds(server, path):
    """Until every figure is ready to paint, in a new browser profile each time."""
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())
        for _ in range(5):
            page = browser.new_page(extra_http_headers={"Authorization": f"Bearer {server.token}"})
            started = time.perf_counter()
            page.goto(server.url + path)
            figures = page.evaluate("Promise.all([...document.querySelectorAll('figure img')].map(it => it.decode()))")
            times.append(time.perf_counter() - started)
            assert len(figures) > 10
            page.close()
    return statistics.median(times)


@contextmanager
def polling(http, path, *, redrawing):
    """The requests of an open page. The browser itself is on its reader's machine, so it is left out."""
    done = threading.Event()

    def poll(shown):
        while True:
            answer = http.get(path, headers={"Fewruns-Shown": shown, "Fewruns-Eager": str(redrawing)})
            shown = edition(answer) or shown
            if done.wait(0.5 if redrawing else POLL_SECONDS):
                return

    thread = threading.Thread(target=poll, args=(edition(http.get(path, headers={"Fewruns-Shown": ""})),))
    thread.start()
    yield
    done.set()
    thread.join()


def poll_cost(server, http, path):
    headers = {"Fewruns-Shown": edition(http.get(path, headers={"Fewruns-Shown": ""}))}
    clock = psutil.Process(server.process.pid).cpu_times
    before = sum(clock()[:2])
    for _ in range(100):
        http.get(path, headers=headers)
    return (sum(clock()[:2]) - before) / 100


def edition(answer):
    found = re.search(r'data-edition="([^"]+)"', answer.raise_for_status().text)
    return found and found[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--rounds", type=int, default=4)
    options, path = parser.parse_args(), "/campaigns/large"
    rates = {"no page": [], "polling": [], "redrawing": []}
    with temporary_server() as server, server.client() as client:
        campaign, started = large_campaign(client), time.perf_counter()
        campaign.report()
        print(f"{RUNS:,} runs, {INPUTS} inputs, {psutil.cpu_count()} cores")
        print(f"first fit and drawing {time.perf_counter() - started:6.2f} s")
        print(f"opening, median of 5  {opening_seconds(server, path):6.2f} s", flush=True)
        worker = partial(fewruns_worker, server.url, server.token, campaign.name)
        rate(worker, 1)  # The first plan.
        headers = {"Authorization": f"Bearer {server.token}"}
        with httpx.Client(base_url=server.url, headers=headers, timeout=120, trust_env=False) as http:
            print(f"the server's CPU for a poll {1000 * poll_cost(server, http, path):.1f} ms", flush=True)
            for turn in range(options.rounds):
                campaign.report()  # No drawing is under way, and the next is not due.
                for phase in (*("no page", "polling")[:: (-1) ** turn], "redrawing"):
                    with nullcontext() if phase == "no page" else polling(http, path, redrawing=phase == "redrawing"):
                        rates[phase].append(rate(worker, options.seconds))

    alone, resting, drawing = (statistics.mean(found) for found in rates.values())
    for phase, found in rates.items():
        print(
            f"{WORKERS} workers, {phase:10}{statistics.mean(found):7.0f} pairs/s ({min(found):.0f} to {max(found):.0f})"
        )
    slowing = 1 - (REST * resting + drawing) / (REST + 1) / alone
    print(f"An open page redraws 1/{REST + 1} of the time, and slows them by {slowing:.1%}.")


if __name__ == "__main__":
    main()
