"""A plume that is narrow in angle: the worked example, and the case for a polar model and for design."""

import re

import numpy as np

from benchmarks.disks import plume_scores
from docs.examples import plume


def test_designed_runs_beat_random_ones_and_the_polar_model_beats_the_cartesian():
    (designed, designed_cartesian), (random, random_cartesian) = np.median(list(map(plume_scores, range(10))), axis=0)
    assert designed > random > random_cartesian
    assert designed > designed_cartesian


def test_the_example_finds_that_the_wind_from_the_stack_matters(server, monkeypatch, capsys):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    plume.main()
    printed = capsys.readouterr().out
    assert "concentration: ok, 40 runs" in printed or "concentration: poor_fit, 40 runs" in printed
    assert float(re.search(r"angular ([\d.]+)", printed)[1]) > 0.8
    assert abs(int(re.search(r"from (\d+)°", printed)[1]) - 20) <= 10
