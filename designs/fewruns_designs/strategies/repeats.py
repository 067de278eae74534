"""Repeat a run, to tell noise from structure that the model has missed."""

from collections.abc import Sequence

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.strategies.history import History
from fewruns_designs.surrogate import Surrogate

FEWEST_RUNS = 40
NOTABLE = 0.005
RUNS_PER_REPEAT = 40


def repeated_point(history: History, models: Sequence[Surrogate]) -> Array:
    """No point, or one. A first repeat that gives the same result shows a deterministic simulator, and is the last."""
    taken = history.taken
    repeats = len(taken) - len(np.unique(taken, axis=0))
    for model in models:
        wanted = len(model.values) // RUNS_PER_REPEAT if model.has_noisy_repeats else len(model.values) >= FEWEST_RUNS
        if repeats < min(wanted, 5) and model.noise_variance > NOTABLE * model.values.var():
            return model.points[[np.abs(model.values - model.held_out).argsort()[-len(model.values) // 4]]]
    return taken[:0]
