"""The figures of docs/disks.md: `python -m benchmarks.disks [exact] [openair] [plume] [intervals] [scale]`.

With no argument, the first three. `openair` reads its measurements from the folder that FEWRUNS_TEST_DATA names.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.scorecard.campaigns import plans
from benchmarks.scorecard.problems import DEFINITIONS, Problem, load
from docs.examples import plume
from fewruns.server.modelling import views
from fewruns_designs.gp import fit_spectral
from fewruns_designs.gp.disk import DiskModel
from fewruns_designs.gp.kriging import fit_kriging
from fewruns_designs.inputs import space_of
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.plans.sobol import integration_points
from fewruns_designs.sensitivity.intervals import intervals

FITS = {"kriging": fit_kriging, "spectral_gp": fit_spectral}
UNIT_DISK = [{"name": "disk", "distribution": "disk", "radius": 1, "axes": ["r", "theta"], "unit": "radians"}]
SHAPLEY = {
    "x": (lambda r, theta: r * np.cos(theta), 1),
    "x²": (lambda r, theta: (r * np.cos(theta)) ** 2, 17 / 18),
    "cos 3r": (lambda r, theta: np.cos(3 * r), 1 / 2),
}


def problem_of(inputs, function):
    return Problem("disk", inputs, space_of(inputs), lambda columns: function(*columns))


def campaign(problem, seed, **methods):
    """The evidence after 40 proposed runs."""
    *_, (evidence, _) = plans(problem, seed, budget=40, **{key: {"method": name} for key, name in methods.items()})
    return evidence


def q2(predicted, observed):
    return 1 - np.mean((predicted - observed) ** 2) / np.var(observed)


def turned_gap(fit, space, points, values, turn):
    """How far any index moves when every run's angle is turned."""
    turned = space.snap(points + np.array([0, turn]))
    before, after = (fit(space, at, values).decompose().shares for at in (points, turned))
    return np.abs(np.r_[before.first - after.first, before.total - after.total]).max()


def exact():
    print("Largest error of 5 seeds, after 40 proposed runs")
    slope, wind = problem_of(UNIT_DISK, SHAPLEY["x"][0]), problem_of(plume.SPEC["inputs"], plume.concentration)
    for name, fit in FITS.items():
        outputs = [views.indices(campaign(slope, seed, surrogate=name)).outputs["y"] for seed in range(5)]
        found = np.array([(it.first["theta"].estimate, it.second[0].estimate) for it in outputs])
        print(f"  {name:12} indices of r·cos θ          {np.abs(found - [8 / 9, 1 / 9]).max():.1e}")
        designs = [latin_points(wind.space, 40, rng=np.random.default_rng(seed)) for seed in range(5)]
        gap = max(turned_gap(fit, wind.space, points, wind.model(points), 0.3141) for points in designs)
        print(f"  {name:12} indices of a turned plume   {gap:.1e}")
    for name, (function, truth) in SHAPLEY.items():
        runs = (campaign(problem_of(UNIT_DISK, function), seed, surrogate="kriging") for seed in range(5))
        found = np.array([views.disk(evidence, "disk").outputs["y"].shapley["horizontal"] for evidence in runs])
        print(f"  Shapley values of {name:22} {np.abs(found - truth).max():.1e}")


def roadside(folder):
    """The space, points and mean NOx of the openair cells."""
    speed, direction, nox = np.loadtxt(Path(folder, "nox_binned.csv"), delimiter=",", skiprows=1, usecols=(0, 1, 2)).T
    space = space_of([plume.SPEC["inputs"][0] | {"radius": 10}])
    return space, space.from_rows([{"speed": s, "direction": d} for s, d in zip(speed, direction, strict=True)]), nox


def split_scores(fit, space, points, values, splits):
    """For each random choice of 30 cells: Q² on the other cells, and the angle's first-order index."""
    for seed in range(splits):
        seen, unseen = np.split(np.random.default_rng(seed).permutation(len(values)), [30])
        model = fit(space, points[seen], values[seen])
        yield q2(model.mean(points[unseen]), values[unseen]), model.decompose().shares.first[1]


def openair():
    if not (root := os.environ.get("FEWRUNS_TEST_DATA")):
        print("openair: skipped, because FEWRUNS_TEST_DATA is not set")
        return
    print("Roadside NOx: medians over 15 splits, and over 100")
    for name, fit in FITS.items():
        scores = np.array(list(split_scores(fit, *roadside(Path(root, "openair")), 100)))
        few, many = np.median(scores[:15], axis=0), np.median(scores, axis=0)
        print(f"  {name:12} Q² {few[0]:.3f} and {many[0]:.3f}, angle {few[1]:.2f} and {many[1]:.2f}")


def plume_scores(seed):
    """Q² over the whole disk, as (gp_variance or random runs, polar or Cartesian model)."""
    problem, test = problem_of(plume.SPEC["inputs"], plume.concentration), integration_points(2, 2048)
    space, runs = problem.space, campaign(problem, seed, surrogate="kriging", strategy="gp_variance").runs
    scores = []
    for points in (space.from_rows([run.inputs for run in runs]), np.random.default_rng(seed).random((40, 2))):
        values = problem.model(points)
        polar = fit_kriging(space, points, values).mean(test)
        cartesian = DiskModel.cartesian(space, "wind", points, values).split(test).prediction.mean
        scores.append([q2(predicted, problem.model(test)) for predicted in (polar, cartesian)])
    return scores


def plumes():
    print("Plume, 40 runs: median Q² of 10 seeds")
    scores = np.median([plume_scores(seed) for seed in range(10)], axis=0)
    for name, (polar, cartesian) in zip(("gp_variance", "random"), scores, strict=True):
        print(f"  {name:12} polar {polar:.3f}, Cartesian {cartesian:.3f}")


def coverage():
    print(f"Kriging's 95% intervals on {len(DEFINITIONS)} scorecard problems, Latin points, indices above 0.02")
    for size in (20, 40, 80):
        rows = []
        for problem in map(load, DEFINITIONS):
            points = latin_points(problem.space, size, rng=np.random.default_rng(0))
            model = fit_kriging(problem.space, points, problem.model(points))
            whole = model.decompose()
            bounded = whole.shares, *intervals(whole.shares, whole.variance, model.misfit)
            rows.append(np.array([problem.truth, *(np.r_[it.first, it.total] for it in bounded)]))
        table = np.hstack(rows)
        truth, estimate, lower, upper = table[:, table[0] > 0.02]
        covered = np.mean((lower - 0.002 <= truth) & (truth <= upper + 0.002))
        width = np.exp(np.log(((upper - lower) / 2 + 0.002) / (np.abs(estimate - truth) + 0.002)).mean())
        print(f"  {size} runs: {covered:.0%} covered, half-width {width:.1f} times the error")


def scale():
    print("Kriging's fit and indices, in seconds of one core, with up to 10 inputs active")
    for inputs, runs in ((3, 50), (10, 200), (10, 20_000), (30, 1000), (100, 500)):
        space = space_of({"name": f"x{i}", "distribution": "uniform", "lower": 0, "upper": 1} for i in range(inputs))
        points = np.random.default_rng(0).random((runs, inputs))
        values = np.sin(3 * points[:, :10]).sum(axis=1) + 4 * points[:, 0] * points[:, 1]
        start = time.process_time()
        fit_kriging(space, points, values).decompose()
        print(f"  {inputs} inputs, {runs:,} runs: {time.process_time() - start:.2f}")


if __name__ == "__main__":
    parts = {"exact": exact, "openair": openair, "plume": plumes, "intervals": coverage, "scale": scale}
    for part in sys.argv[1:] or list(parts)[:3]:
        parts[part]()
