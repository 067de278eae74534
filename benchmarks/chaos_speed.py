"""Sparse chaos and Smolyak grids, side by side with OpenTURNS and chaospy, in processor seconds on one thread."""

import time

import chaospy
import numpy as np
import openturns as ot
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks.scorecard.problems import SETS, load
from benchmarks.scorecard.rivals import openturns_lars
from benchmarks.scorecard.score import ERROR_FLOOR
from fewruns_designs.chaos import fit_chaos
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.plans.smolyak import smolyak_grid
from fewruns_designs.problems import cube


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def our_lars(space, points, values):
    return fit_chaos(space, points, values, rng=np.random.default_rng(0)).decompose().shares


def compare_lars(runs):
    seconds, errors = [], []
    for problem in map(load, SETS["published"]):
        points = latin_points(problem.space, runs, rng=np.random.default_rng(0))
        both = [timed(fit, problem.space, points, problem.model(points)) for fit in (our_lars, openturns_lars)]
        seconds.append([spent for spent, _ in both])
        errors.append([max(problem.error(shares), ERROR_FLOOR) for _, shares in both])
    (ours, theirs), least = gmean(seconds), min(theirs / ours for ours, theirs in seconds)
    print(
        f"lars, {runs} runs: {ours:.3f} s against OpenTURNS' {theirs:.3f} s, {theirs / ours:.1f}x (at least "
        f"{least:.1f}x on each problem); errors {gmean(errors)[0]:.4f} and {gmean(errors)[1]:.4f}"
    )


def our_grid(dimension, level):
    return len(smolyak_grid(space_of(cube(dimension)), level).points)


def openturns_grid(dimension, level):
    rules = [ot.GaussProductExperiment(ot.Uniform(0, 1)) for _ in range(dimension)]
    return ot.SmolyakExperiment(rules, level + 1).generateWithWeights()[0].getSize()


def chaospy_grid(dimension, level):
    law = chaospy.Iid(chaospy.Uniform(0, 1), dimension)
    return len(chaospy.generate_quadrature(level, law, rule="patterson", sparse=True)[1])


def compare_grids(dimension, levels):
    """The libraries' rules grow differently, so each has the level that gives it about 10,000 points."""
    for build, level in zip((our_grid, openturns_grid, chaospy_grid), levels, strict=True):
        seconds, size = timed(build, dimension, level)
        print(f"{build.__name__}, {dimension} inputs: {size:,} points in {seconds:.3f} s")


def main():
    with threadpool_limits(1):
        compare_grids(6, (7, 6, 5))
        compare_grids(20, (3, 3, 3))
        compare_lars(160)
        compare_lars(320)


if __name__ == "__main__":
    main()
