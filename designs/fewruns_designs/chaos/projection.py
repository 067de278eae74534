"""Coefficients by cubature: β = Σ w·y·Ψ over the nodes of a Smolyak grid."""

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.chaos.expansion import Expansion, slices
from fewruns_designs.chaos.regression import Fit
from fewruns_designs.chaos.runs import Runs
from fewruns_designs.inputs import Space
from fewruns_designs.plans.smolyak import Grid
from fewruns_designs.plans.truncation import term_degrees, term_values, truncation

TOLERANCE = 1e-4
"""How far from a node, in probability, a run may be: enough for inputs that a spreadsheet has rounded."""
UNSEEN = {1: 1.0, 2: 0.1}
"""Level 1 never moves two inputs at once, and up to level 2 a cubic looks like a line."""


def runs_at_nodes(space: Space, grid: Grid, points: Array) -> Positions:
    """The row of `points` that is at each node, or −1."""
    weights = np.random.default_rng(0).integers(2**63, size=space.dimension, dtype=np.uint64)
    keys, wanted = np.zeros(len(points), np.uint64), np.zeros(len(grid.points), np.uint64)
    distance = np.zeros(len(points))
    for law, unit, column, weight in zip(space.laws, points.T, grid.points.T, weights, strict=True):
        nodes, numbers = np.unique(column, return_inverse=True)
        unit = (unit + TOLERANCE) % 1 - TOLERANCE if law.periodic else law.snap(unit)
        nearest = np.searchsorted((nodes[1:] + nodes[:-1]) / 2, unit)
        # In a tail, a small difference of probability is a long way.
        room = 1 if law.bounded else np.sqrt(4 * nodes * (1 - nodes))[nearest] ** 1.5
        distance = np.maximum(distance, np.abs(unit - nodes[nearest]) / room)
        keys += nearest.astype(np.uint64) * weight
        wanted += numbers.astype(np.uint64) * weight
    close = np.flatnonzero(distance <= TOLERANCE)
    rows = {int(keys[row]): row for row in close[np.argsort(-distance[close])]}
    return np.array([rows.get(key, -1) for key in wanted.tolist()], np.intp)


def project(space: Space, grid: Grid, runs: Runs, rows: Positions, degree: int, q_norm: float) -> Fit:
    """No node can be left out of a cubature, so the residuals there are scaled up for the freedom that was used.

    Nodes crowd toward edges and tails, so in the error those of small weight count for less.
    """
    terms, weighted = truncation(space, degree, q_norm), grid.weights * runs.values[rows]
    slopes = sum(
        term_values(space, terms, grid.points[part]) @ weighted[part] for part in slices(len(rows), len(terms))
    )
    expansion = Expansion(terms, np.r_[weighted.sum(), np.where(np.abs(slopes) > 1e-13, slopes, 0)]).pruned()
    residuals = runs.values - expansion.at(space, runs.points)
    residuals[rows] *= np.sqrt(len(rows) / max(len(rows) - len(terms) - 1, 1))
    counts = np.ones(len(residuals))
    counts[rows] = np.sqrt(np.abs(grid.weights) / np.abs(grid.weights).mean())
    return Fit(expansion, residuals, float(np.average(residuals**2, weights=counts)), degree)


def unseen_error(space: Space, fit: Fit, level: int) -> float:
    """An allowance, in proportion to the top degree, for what no residual of a coarse grid can show."""
    top = term_degrees(space, fit.expansion.terms).sum(axis=1) >= level
    return UNSEEN.get(level, 0) * float(np.sum(fit.expansion.coefficients[1:][top] ** 2))
