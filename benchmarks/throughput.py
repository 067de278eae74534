"""Ask-and-tell pairs a second from 16 worker processes, beside Optuna's storage backends.

    python -m benchmarks.throughput [--seconds 6] [--inputs 5]

The simulator costs nothing, and neither side fits a model: fewruns fills the space, and Optuna samples at random.
Each rate is measured after every worker has done one pair. fewruns plans half as many points at a time as it has
runs, so a plan's cost for each point stays level; at 50,000 runs, one plan outlasts the measurement.
"""

import argparse
import multiprocessing
import random
import tempfile
import time
from functools import partial

import psutil

from fewruns import Client
from fewruns.client.launching import temporary_server
from tests.support import postgres

WORKERS = 16


def fewruns_worker(url, token, name):
    campaign = Client(url, token).campaign(name)

    def pair():
        (run,) = campaign.ask()
        run.tell({"y": sum(run.inputs.values())})

    return pair


def optuna_study(location, *, create=False):
    import optuna
    from optuna.storages.journal import JournalFileBackend

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    if "://" not in location:
        storage = optuna.storages.JournalStorage(JournalFileBackend(location))
    else:
        # Without a long timeout, Optuna's workers die of "database is locked".
        options = {"connect_args": {"timeout": 120}} if location.startswith("sqlite") else {}
        storage = optuna.storages.RDBStorage(location, engine_kwargs=options)
    study = optuna.create_study if create else optuna.load_study
    return study(study_name="throughput", storage=storage, sampler=optuna.samplers.RandomSampler())


def optuna_worker(location, names):
    import optuna

    study = optuna_study(location)
    space = {name: optuna.distributions.FloatDistribution(0, 1) for name in names}

    def pair():
        trial = study.ask(space)
        study.tell(trial, sum(trial.params.values()))

    return pair


def _work(make_worker, seconds, barrier, counts):
    pair = make_worker()
    pair()
    barrier.wait()
    done, deadline = -1, time.monotonic() + seconds
    while time.monotonic() < deadline:
        pair()
        done += 1  # The last pair ends after the deadline, and is not counted.
    counts.put(done)


def rate(make_worker, seconds):
    context = multiprocessing.get_context("fork")
    barrier, counts = context.Barrier(WORKERS), context.Queue()
    processes = [context.Process(target=_work, args=(make_worker, seconds, barrier, counts)) for _ in range(WORKERS)]
    for process in processes:
        process.start()
    total = sum(counts.get(timeout=300) for _ in processes)
    for process in processes:
        process.join()
    return total / seconds


def fewruns_rates(names, seconds, sizes, **settings):
    """The rate with each number of stored runs, and the API process's memory in MB at the end."""
    inputs = [{"name": name, "distribution": "uniform", "lower": 0, "upper": 1} for name in names]
    spec = {"inputs": inputs, "outputs": ["y"], "strategy": {"method": "space_filling"}, "budget": 100_000}
    rates, draw = [], random.Random(0).random
    with temporary_server(**settings) as server, server.client() as client:
        for stored in sizes:
            campaign = client.create({"name": f"stored-{stored}", **spec})
            rows = ({"inputs": {name: draw() for name in names}, "outputs": {"y": draw()}} for _ in range(stored))
            campaign.add_runs(rows)
            rates.append(rate(partial(fewruns_worker, server.url, server.token, campaign.name), seconds))
        return rates, psutil.Process(server.process.pid).memory_info().rss / 1e6


def optuna_rate(location, names, seconds):
    optuna_study(location, create=True)
    return rate(partial(optuna_worker, location, names), seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=6)
    parser.add_argument("--inputs", type=int, default=5)
    options = parser.parse_args()
    names, seconds = [f"x{index}" for index in range(options.inputs)], options.seconds

    (small, large), memory = fewruns_rates(names, seconds, (500, 50_000))
    rates = {"fewruns, SQLite, 500 stored runs": small, "fewruns, SQLite, 50,000 stored runs": large}
    with tempfile.TemporaryDirectory() as directory:
        rates["Optuna, SQLite"] = baseline = optuna_rate(f"sqlite:///{directory}/optuna.db", names, seconds)
        rates["Optuna, journal file"] = optuna_rate(f"{directory}/journal.log", names, seconds)
    if binaries := postgres.find_binaries():
        with postgres.cluster(binaries) as new_database:
            (rates["fewruns, PostgreSQL"],), _ = fewruns_rates(names, seconds, (500,), database=new_database())
            rates["Optuna, PostgreSQL"] = optuna_rate(new_database().replace(":", "+psycopg:", 1), names, seconds)

    print(f"{WORKERS} workers, {options.inputs} inputs, {seconds:g} s each, {psutil.cpu_count()} cores")
    for label, value in rates.items():
        print(f"{label:38}{value:8.1f} pairs/s {value / baseline:7.1f} x Optuna on SQLite")
    print(f"50,000 runs against 500: {large / small:.0%}. The API process holds {memory:.0f} MB.")


if __name__ == "__main__":
    main()
