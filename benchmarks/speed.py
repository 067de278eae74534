"""The default surrogate's speed beside its peers', on one thread, from the same runs.

python -m benchmarks.speed estimates|proposals [--runs 50 200 1000] [--inputs 3 10 30]
"""

import argparse
import itertools
import multiprocessing
import time
import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.scorecard import rivals
from fewruns_designs.gp import fit_spectral
from fewruns_designs.inputs import space_of
from fewruns_designs.problems import cube
from fewruns_designs.sensitivity.intervals import intervals
from fewruns_designs.strategies.history import History
from fewruns_designs.strategies.targeted import targeted_points

PATIENCE = 20
"""Seconds after which a peer is stopped, and its time given as a lower bound."""


def model(points):
    """Every input matters, less and less, through waves and through one product."""
    weights = 1 / np.arange(1, points.shape[1] + 1)
    return np.sin(4 * points + weights) @ weights + 2 * points[:, 0] * points[:, 1] / (1 + points @ weights)


def seconds(job, *arguments):
    """The processor time of one call, in a child that inherits what is loaded and can be stopped."""

    def timed(pipe):
        started = time.process_time()
        job(*arguments)
        pipe.send(time.process_time() - started)

    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe()
    child = context.Process(target=timed, args=(writer,))
    child.start()
    spent = reader.recv() if reader.poll(PATIENCE) else PATIENCE
    child.kill()
    child.join()
    return spent


def our_estimates(space, points, values):
    return fit_spectral(space, points, values).decompose()


def our_intervals(fitted, decomposition):
    return intervals(decomposition.shares, decomposition.variance, fitted.misfit)


def our_proposal(space, points, values, memory):
    fitted, history = fit_spectral(space, points, values, memory=memory), History(points, points[:0], points[:0])
    return targeted_points(space, history, [fitted], 1, rng=np.random.default_rng(0))


def botorch_proposal(space, points, values):
    """A refit, then the integrated-variance criterion, optimised with settings that BoTorch's tutorials use."""
    import torch
    from botorch.acquisition.active_learning import qNegIntegratedPosteriorVariance
    from botorch.optim import optimize_acqf

    fitted = rivals.botorch_model(space, points, values)
    criterion = qNegIntegratedPosteriorVariance(fitted, torch.rand(128, space.dimension, dtype=torch.float64))
    bounds = torch.tensor([[0.0], [1.0]], dtype=torch.float64).expand(2, space.dimension)
    with warnings.catch_warnings(action="ignore"):
        return optimize_acqf(
            criterion, bounds, 1, 10, 256, options={"batch_limit": 5, "init_batch_limit": 32, "maxiter": 200}
        )


def shown(spent):
    return f"over {PATIENCE}" if spent == PATIENCE else f"{spent:.3g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["estimates", "proposals"])
    parser.add_argument("--runs", type=int, nargs="+", default=[50, 200, 1000])
    parser.add_argument("--inputs", type=int, nargs="+", default=[3, 10, 30])
    options = parser.parse_args()
    peers = {name: rivals.RIVALS[name] for name in ("openturns_lars", "sklearn_matern", "sklearn_rbf")}
    peers = peers if options.job == "estimates" else {"botorch": botorch_proposal}
    small = np.random.default_rng(0).random((20, 2))
    for job in our_estimates, *peers.values():  # Imports are not timed.
        job(space_of(cube(2)), small, model(small))
    print(
        "| Runs | Inputs | fewruns, s |",
        " | ".join(peers),
        "| Ratio |",
        "Intervals, s |" * (options.job == "estimates"),
    )
    with threadpool_limits(1):
        for runs, dimension in itertools.product(options.runs, options.inputs):
            space, points = space_of(cube(dimension)), np.random.default_rng(runs).random((runs, dimension))
            data = space, points, model(points)
            theirs = [seconds(job, *data) for job in peers.values()]
            if options.job == "estimates":
                ours, fitted = seconds(our_estimates, *data), fit_spectral(*data)
                decomposition = fitted.decompose()
                extra = [f"{seconds(our_intervals, fit_spectral(*data), decomposition):.2g}"]
            else:
                ours, extra = seconds(our_proposal, *data, fit_spectral(space, points[:-1], data[2][:-1]).memory), []
            ratio = f"{'over ' * (min(theirs) == PATIENCE)}{min(theirs) / ours:.1f}"
            print(
                "|",
                " | ".join([f"{runs:,}", str(dimension), shown(ours), *map(shown, theirs), ratio, *extra]),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
