"""Test problems whose indices are known exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewruns_designs.arrays import Array


@dataclass(frozen=True)
class Problem:
    inputs: list[dict[str, Any]]
    """As the API spells them."""
    model: Callable[[Array], Array]
    """From (runs, inputs), in the inputs' own units, to (runs,)."""
    first: tuple[float, ...]
    total: tuple[float, ...]


def cube(dimension: int, lower: float = 0.0, upper: float = 1.0) -> list[dict[str, Any]]:
    """Uniform inputs x1, x2 and so on."""
    return [{"name": f"x{i + 1}", "distribution": "uniform", "lower": lower, "upper": upper} for i in range(dimension)]


def ishigami(a: float = 7.0, b: float = 0.1) -> Problem:
    """sin x1·(1 + b·x3⁴) + a·sin² x2 on [−π, π]³."""
    v1, v2, v13 = (1 + b * np.pi**4 / 5) ** 2 / 2, a**2 / 8, b**2 * np.pi**8 * (1 / 18 - 1 / 50)
    variance = v1 + v2 + v13
    return Problem(
        cube(3, -np.pi, np.pi),
        lambda x: np.sin(x[:, 0]) * (1 + b * x[:, 2] ** 4) + a * np.sin(x[:, 1]) ** 2,
        (v1 / variance, v2 / variance, 0.0),
        ((v1 + v13) / variance, v2 / variance, v13 / variance),
    )


def sobol_g(a: tuple[float, ...] = (1, 2, 3, 4)) -> Problem:
    """Π (|4·x − 2| + a) / (1 + a) on the unit cube."""
    weights = np.array(a)
    parts = 1 / (3 * (1 + weights) ** 2)
    whole = np.prod(1 + parts)
    return Problem(
        cube(len(a)),
        lambda x: np.prod((np.abs(4 * x - 2) + weights) / (1 + weights), axis=1),
        tuple((parts / (whole - 1)).tolist()),
        tuple((parts / (1 + parts) * whole / (whole - 1)).tolist()),
    )


PROBLEMS = {"ishigami": ishigami(), "sobol_g": sobol_g()}
