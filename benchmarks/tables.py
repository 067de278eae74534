"""Time imports and exports of 20 columns, and the longest wait of another campaign's worker meanwhile.

python -m benchmarks.tables [--rows 100000] [--formats csv xlsx]
"""

import argparse
import io
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import optuna
import pandas

from fewruns import Client
from fewruns.client.launching import temporary_server
from fewruns.server.tables import delimited, workbook

INPUTS = [f"x{at}" for at in range(1, 20)]
LAWS = [{"name": name, "distribution": "uniform", "lower": 0, "upper": 1} for name in INPUTS]
PEER_ROWS = 100


def make_file(rows: int, format: str) -> bytes:
    table, header = np.random.default_rng(rows).random((rows, 20)).tolist(), [*INPUTS, "y"]
    return delimited.write(header, table) if format == "csv" else workbook.write(header, table, range(0))


def timed(job: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


@contextmanager
def bystander(client: Client, name: str) -> Iterator[list[float]]:
    """The seconds that each ask and each tell took, for a worker that does ten runs a second."""
    spec = {"name": name, "inputs": LAWS[:2], "outputs": ["y"], "initial_design": {"size": 2000}, "budget": 2000}
    campaign, waits, done = client.create(spec), list[float](), threading.Event()

    def work() -> None:
        while not (waits and done.wait(0.1)):
            batch: list[Any] = []
            waits.append(timed(lambda into: into.extend(campaign.ask()), batch))
            waits.append(timed(batch[0].tell, 1.0))

    worker = threading.Thread(target=work)
    worker.start()
    try:
        yield waits
    finally:
        done.set()
        worker.join()


def measure(client: Client, rows: int, format: str) -> float:
    body, name = make_file(rows, format), f"{format}-{rows}"
    campaign = client.create({"name": name, "inputs": LAWS, "outputs": ["y"]})
    with bystander(client, f"beside-{name}") as waits:
        first = timed(campaign.import_table, body)
    again, export = timed(campaign.import_table, body), timed(campaign.table, format)
    assert campaign.status().counts.completed == rows
    print(f"{format:6}{rows:9,}{first:9.2f}{again:9.2f}{export:9.2f}{np.median(waits):13.3f}{max(waits):14.3f}")
    return first


def optuna_import(body: bytes) -> None:
    """The same job in Optuna: a table of finished runs, into its SQLite storage."""
    laws = dict.fromkeys(INPUTS, optuna.distributions.FloatDistribution(0, 1))
    rows = pandas.read_csv(io.BytesIO(body)).to_dict("records")
    with tempfile.TemporaryDirectory() as folder:
        study = optuna.create_study(storage=f"sqlite:///{folder}/study.db")
        trials = [optuna.trial.create_trial(value=row.pop("y"), params=row, distributions=laws) for row in rows]
        print(f"Optuna, csv, {PEER_ROWS} rows: {timed(study.add_trials, trials):.2f} s, start-up and reading left out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", choices=["csv", "xlsx"], default=["csv", "xlsx"])
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with temporary_server() as server, server.client() as client:
        print("seconds    rows   import    again   export  median wait  longest wait")
        for format in options.formats:
            measure(client, PEER_ROWS, format)
            small, large = (measure(client, rows, format) for rows in (options.rows // 10, options.rows))
            print(f"{format}: ten times the rows take {large / small:.1f} times as long")
    optuna_import(make_file(PEER_ROWS, "csv"))


if __name__ == "__main__":
    main()
