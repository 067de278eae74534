"""Try every category. No other run says anything about one that has not been tried, however sure a model is."""

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space


def untried_categories(space: Space, points: Array) -> dict[int, tuple[Array, Array]]:
    """For each factor that has some, the categories that no point takes, and their probabilities, likeliest first."""
    untried = {}
    for column, law in enumerate(space.laws):
        if not law.ordered:
            levels, weights = law.quadrature(1)
            order = np.argsort(-weights, kind="stable")
            if len(absent := order[~np.isin(levels[order], points[:, column])]):
                untried[column] = levels[absent], weights[absent]
    return untried


def with_untried_categories(space: Space, taken: Array, points: Array) -> Array:
    """The new points, with untried categories in place of those that have been taken already."""
    points = points.copy()
    for column, (levels, _) in untried_categories(space, np.vstack([taken, points])).items():
        rows = np.flatnonzero(np.isin(points[:, column], taken[:, column]))[: len(levels)]
        points[rows, column] = levels[: len(rows)]
    return points
