"""Do campaigns that say `converged` deserve to?

python -m benchmarks.stopping [--tolerance 0.03] [--seeds 4]
"""

import argparse
import itertools
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.scorecard.campaigns import plans, table_of
from benchmarks.scorecard.problems import DEFINITIONS, load

BUDGET = 240


def campaign(job, tolerance):
    """Whether it converged, its runs, and its error then."""
    name, seed = job
    with threadpool_limits(1):
        for evidence, plan in plans(load(name), seed, budget=BUDGET, tolerance=tolerance):
            if plan.converged or len(evidence.runs) == BUDGET:
                error = np.abs(table_of(plan.indices.outputs["y"])[0] - load(name).truth).max()
                return plan.converged, len(evidence.runs), error
    raise AssertionError("a campaign ends within its budget")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tolerance", type=float, default=0.03)
    parser.add_argument("--seeds", type=int, default=4)
    options = parser.parse_args()
    jobs = itertools.product(DEFINITIONS, range(100, 100 + options.seeds))
    with ProcessPoolExecutor() as pool:
        ends = np.array(list(pool.map(partial(campaign, tolerance=options.tolerance), jobs)))
    for name, rows in zip(DEFINITIONS, ends.reshape(len(DEFINITIONS), -1, 3), strict=True):
        print(
            name.ljust(18),
            *(f"{runs:4.0f}{' ' if done else '+'} runs, error {error:.3f};" for done, runs, error in rows),
        )
    _, runs, errors = ends[ends[:, 0] == 1].T
    print(f"{len(runs)} of {len(ends)} converged within {BUDGET} runs, after a median of {np.median(runs):.0f}.")
    print(f"{np.sum(errors <= options.tolerance)} of those have every index within {options.tolerance}.")


if __name__ == "__main__":
    main()
