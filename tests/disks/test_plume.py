"""A plume that is narrow in angle: the worked example, and the case for a polar model and for design."""

import re

import numpy as np
import pytest

from benchmarks.disks import FITS, plume_scores, problem_of, q2
from docs.examples import plume
from fewruns_designs.plans.latin import latin_points
from fewruns_designs.plans.sobol import integration_points


def test_designed_runs_beat_random_ones_and_the_polar_model_beats_the_cartesian():
    (designed, designed_cartesian), (random, random_cartesian) = np.median(list(map(plume_scores, range(4))), axis=0)
    assert designed > random > random_cartesian
    assert designed > designed_cartesian


def test_the_example_finds_that_the_wind_from_the_stack_matters(server, monkeypatch, capsys):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    plume.main()
    printed = capsys.readouterr().out
    assert "concentration: ok, 100 runs" in printed
    assert float(re.search(r"angular ([\d.]+)", printed)[1]) == pytest.approx(0.925, abs=0.05)
    assert float(re.search(r"Shapley: horizontal ([\d.]+)", printed)[1]) == pytest.approx(0.532, abs=0.02)
    assert abs(int(re.search(r"from (\d+)°", printed)[1]) - 20) <= 10


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("floor", [0, 1e-300])
def test_results_that_span_hundreds_of_decades_are_fitted(name, floor):
    problem, unseen = problem_of(plume.SPEC["inputs"], plume.concentration), integration_points(2, 512)
    points = latin_points(problem.space, 40, rng=np.random.default_rng(0))
    model = FITS[name](problem.space, points, problem.model(points) + floor)
    assert q2(model.mean(unseen), problem.model(unseen)) > 0.6
