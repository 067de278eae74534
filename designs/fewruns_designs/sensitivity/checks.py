"""Signs that a set of runs may mislead."""

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space
from fewruns_designs.surrogate import Surrogate

FEWEST = 10


def outlying_run(model: Surrogate) -> int | None:
    """A run far beyond the range of all others, or one that is missed far worse than any other."""
    values = model.values
    if len(values) < FEWEST:
        return None
    farthest = int(np.abs(values - np.median(values)).argmax())
    others = np.delete(values, farthest)
    if np.ptp(values) > 10 * np.ptp(others) > 0:
        return farthest
    misses = np.abs(values - model.held_out)
    worst = int(misses.argmax())
    usual = max(10 * np.quantile(misses, 0.9), 3 * np.delete(misses, worst).max(), 2 * np.delete(values, worst).std())
    return worst if misses[worst] > usual else None


def uncovered_shares(space: Space, points: Array) -> dict[int, float]:
    """Ordered factors that have a stretch with no run, longer than chance explains, and its probability."""
    shares = {}
    for column, (law, unit) in enumerate(zip(space.laws, points.T, strict=True)):
        seen = np.unique(unit)
        if not law.ordered:
            continue
        if law.periodic:
            gap = np.diff(np.r_[seen, seen[0] + 1]).max()
        else:
            half = 0.5 / (law.levels or np.inf)
            gap = np.diff(np.r_[-half, seen, 1 + half]).max() - 2 * half
        if gap > 0.25 and space.dimension * len(unit) * (1 - gap) ** len(unit) < 0.01:
            shares[column] = float(gap)
    return shares


def strongest_correlation(space: Space, points: Array) -> tuple[int, int, float] | None:
    """The two ordered factors that move together most, if that is strong and more than chance explains."""
    columns = [c for c, law in enumerate(space.laws) if law.ordered and not law.periodic and np.ptp(points[:, c]) > 0]
    if len(columns) < 2 or len(points) < FEWEST:
        return None
    matrix = np.triu(np.corrcoef(points[:, columns].T), 1)
    first, second = np.unravel_index(np.abs(matrix).argmax(), matrix.shape)
    correlation = float(matrix[first, second])
    by_chance = np.tanh(np.sqrt((4 * np.log(len(columns)) + 8) / (len(points) - 3)))
    return (columns[first], columns[second], correlation) if abs(correlation) > max(0.5, by_chance) else None
