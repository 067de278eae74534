"""Run the peers on the scorecard, and store their errors in scorecard/peers.json. Stored tables are kept.

python -m benchmarks.peers [--again]
"""

import argparse
import json
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import qmc
from threadpoolctl import threadpool_limits

from benchmarks.scorecard.campaigns import noise_of
from benchmarks.scorecard.problems import DEFINITIONS, SETS, load
from benchmarks.scorecard.rivals import RIVALS
from benchmarks.scorecard.score import PEER_RUNS

STORE = Path(__file__).parent / "scorecard" / "peers.json"
SEEDS = 4
NOISE = 0.1


def stored(noisy=False):
    """Each peer's errors on each problem, as (seeds, run counts)."""
    tables = json.loads(STORE.read_text())
    return {peer.removesuffix("+noise"): table for peer, table in tables.items() if peer.endswith("+noise") == noisy}


@cache
def design(dimension, seed, size):
    return qmc.LatinHypercube(dimension, optimization="random-cd", rng=np.random.default_rng([seed, size])).random(size)


def error(peer, problem, seed, size):
    points, rng = design(problem.space.dimension, seed, size), np.random.default_rng([seed, size, 1])
    name, _, noisy = peer.partition("+")
    values = problem.model(points) + noise_of(problem, NOISE if noisy else 0) * rng.standard_normal(size)
    return round(float(np.nan_to_num(problem.error(RIVALS[name](problem.space, points, values)), nan=1)), 5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--again", action="store_true", help="measure the stored tables again too")
    tables = {} if parser.parse_args().again else json.loads(STORE.read_text())
    jobs = [("sklearn_matern+noise", name) for name in SETS["published"]]
    for peer, name in jobs + [(peer, name) for name in reversed(DEFINITIONS) for peer in RIVALS]:
        if name not in tables.setdefault(peer, {}):
            with threadpool_limits(1):
                table = [[error(peer, load(name), seed, size) for size in PEER_RUNS] for seed in range(SEEDS)]
            tables[peer][name] = table
            print(peer, name, table, flush=True)
            lines = {it: [f'  "{key}": {json.dumps(rows)}' for key, rows in tables[it].items()] for it in tables}
            blocks = [f' "{it}": {{\n' + ",\n".join(rows) + "\n }" for it, rows in lines.items()]
            STORE.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


if __name__ == "__main__":
    main()
