"""The scorecard's problems, ready to run. `python -m benchmarks.scorecard.problems` computes missing references."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import qmc

from benchmarks.scorecard import checking, published, tuning
from fewruns_designs.inputs import Space, space_of

SETS = {"published": published.PROBLEMS, "tuning": tuning.PROBLEMS, "checking": checking.PROBLEMS}
DEFINITIONS = {name: definition for problems in SETS.values() for name, definition in problems.items()}
REFERENCE = Path(__file__).with_name("reference.json")


@dataclass(frozen=True)
class Problem:
    name: str
    inputs: list
    space: Space
    function: Callable
    """From (inputs, runs), in the inputs' own units."""

    def model(self, points):
        """The output at points of the unit cube, (runs, inputs)."""
        return self.function(self.space.to_values(points).T)

    @property
    def truth(self):
        """The first-order indices, then the totals."""
        reference = json.loads(REFERENCE.read_text())[self.name]
        return np.r_[reference["first"], reference["total"]]

    def error(self, shares):
        """The largest absolute error among the first-order and total indices."""
        return float(np.abs(np.r_[shares.first, shares.total] - self.truth).max())


@cache
def load(name):
    inputs, function = DEFINITIONS[name]
    return Problem(name, inputs, space_of(inputs), function)


def pick_and_freeze(model, dimension, size, seed):
    """Saltelli's first-order and Jansen's total indices of a function on the unit cube, as (2, inputs)."""
    points = qmc.Sobol(2 * dimension, rng=seed).random(size) + 2.0**-31
    a, b = points[:, :dimension], points[:, dimension:]
    at_a, at_b = model(a), model(b)
    change = np.array([model(np.where(np.arange(dimension) == i, b, a)) - at_a for i in range(dimension)])
    both = np.r_[at_a, at_b]
    return np.array([change @ (at_b - both.mean()) / size, (change**2).mean(axis=1) / 2]) / (both.var() or 1)


def main():
    references = json.loads(REFERENCE.read_text())
    for problem in [load(name) for name in DEFINITIONS if name not in references]:
        draws = np.array([pick_and_freeze(problem.model, problem.space.dimension, 2**17, seed) for seed in range(4)])
        first, total = draws.mean(axis=0).round(5).tolist()
        error = round(float(draws.std(axis=0, ddof=1).max() / 2), 6)
        references[problem.name] = {"first": first, "total": total, "standard_error": error}
    lines = [f"  {json.dumps(name)}: {json.dumps(reference)}" for name, reference in references.items()]
    REFERENCE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
