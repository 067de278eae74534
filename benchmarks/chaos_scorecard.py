"""The scorecard for chaos and for divergence resampling: `python -m benchmarks.chaos_scorecard [lars] [chaos] [gp]`."""

import sys

import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.scorecard.campaigns import indices_at, table_of
from benchmarks.scorecard.problems import SETS, load
from benchmarks.scorecard.score import ERROR_FLOOR, OUR_RUNS, run_ratios

SEEDS = {"lars": 8, "chaos": 4, "gp": 2}
SURROGATES = {"chaos": {"method": "chaos"}, "gp": {"method": "spectral_gp"}}


def campaign(problem, seed, runs, **choices):
    """The error, and each index's estimate and bounds."""
    table = table_of(indices_at(problem, seed, [runs], **choices)[0])
    return float(np.clip(np.abs(table[0] - problem.truth).max(), ERROR_FLOOR, 1)), table


def latin(problem, seed, runs, model):
    choices = {"initial_design": {"method": "lhs", "size": runs}, "strategy": {"method": "none"}}
    return campaign(problem, seed, runs, surrogate=SURROGATES[model], **choices)


def interval_figures(found):
    """Among indices above 0.02, the share that is covered, and the half-width over the error."""
    truth, estimate, lower, upper = np.hstack([np.vstack([truth, table])[:, truth > 0.02] for truth, table in found])
    covered = np.mean((lower - ERROR_FLOOR <= truth) & (truth <= upper + ERROR_FLOOR))
    width = gmean(((upper - lower) / 2 + ERROR_FLOOR) / (np.abs(estimate - truth) + ERROR_FLOOR))
    return f"coverage {covered:.1%}, width {width:.1f}"


def score_lars(problems):
    errors = {problem.name: np.zeros((SEEDS["lars"], len(OUR_RUNS))) for problem in problems}
    for column, runs in enumerate(OUR_RUNS):
        found = []
        for problem in problems:
            for seed in range(SEEDS["lars"]):
                errors[problem.name][seed, column], table = latin(problem, seed, runs, "chaos")
                found.append((problem.truth, table))
        error = gmean([table[:, column] for table in errors.values()], axis=None)
        print(f"lars, {runs} Latin points: error {error:.4f}, {interval_figures(found)}")
    print(f"run ratio against openturns_lars: {run_ratios(errors, peers.stored())['openturns_lars']:.2f}")


def score_pdr(problems, model):
    choices = {"strategy": {"method": "pdr", "model": model}, "surrogate": SURROGATES[model]}
    errors, found = [], []
    for problem in problems:
        steered = [campaign(problem, seed, 80, **choices) for seed in range(SEEDS[model])]
        fixed = [latin(problem, seed, 80, model) for seed in range(2 * SEEDS[model])]
        errors.append([gmean([error for error, _ in results]) for results in (steered, fixed)])
        found += [(problem.truth, table) for _, table in steered]
        print(f"  {problem.name}: {errors[-1][0]:.4f} against {errors[-1][1]:.4f}", flush=True)
    steered, fixed = gmean(errors)
    print(f"pdr with {model}, 80 runs: error {steered:.4f}, {interval_figures(found)}; Latin hypercube {fixed:.4f}")


def main():
    problems = [load(name) for name in SETS["published"]]
    with threadpool_limits(1):
        for part in sys.argv[1:] or SEEDS:
            score_lars(problems) if part == "lars" else score_pdr(problems, part)


if __name__ == "__main__":
    main()
