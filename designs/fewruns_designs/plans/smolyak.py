"""Smolyak's sparse cubature. Level L is exact to total degree 2L + 1, so it projects a chaos of degree L."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import toeplitz

from fewruns_designs.arrays import Array
from fewruns_designs.inputs import Space
from fewruns_designs.plans.nested import NestedRules, nested_rules
from fewruns_designs.plans.truncation import spelled

MOST_POINTS = 100_000


class Grid(NamedTuple):
    points: Array
    weights: Array
    """They sum to 1, and many are negative."""


def smolyak_size(space: Space, level: int) -> int:
    """How many points the grid has, without building it."""
    return _size(_rules(space, level))


def check_smolyak(space: Space, level: int) -> int:
    """The size, or ValueError for a grid that `smolyak_grid` would refuse."""
    return _checked_size(_rules(space, level), level)


def smolyak_grid(space: Space, level: int) -> Grid:
    """The grid of each lower level comes first, in its own order.

    A point's weight is Σ Π_i Δ_i[l_i] over Σ l_i ≤ level, where Δ_i[l] is its weight in factor i's rule l less that
    in rule l − 1. That is a truncated product of power series in the level, which grows one factor at a time.
    """
    families = _rules(space, level)
    _checked_size(families, level)
    series, spent = np.eye(1, level + 1), np.zeros(1, np.intp)
    steps = []
    for rules in families:
        counts = rules.sizes[level - spent]
        parents = np.repeat(np.arange(len(spent)), counts)
        nodes = np.arange(len(parents)) - np.repeat(np.cumsum(counts) - counts, counts)
        differences = np.diff(rules.weights, axis=0, prepend=0)
        before, series = series, np.empty((len(parents), level + 1))
        for node, difference in enumerate(differences.T):
            series[nodes == node] = before[counts > node] @ np.triu(toeplitz(difference))
        spent = spent[parents] + np.searchsorted(rules.sizes, nodes, side="right")
        steps.append((parents, rules.nodes[nodes]))
    rows = np.argsort(spent, kind="stable")
    weights, columns = series.sum(axis=1)[rows], []
    for parents, units in reversed(steps):
        columns.append(units[rows])
        rows = parents[rows]
    return Grid(np.column_stack(columns[::-1]), weights)


def _rules(space: Space, level: int) -> list[NestedRules]:
    families = []
    for name, law in zip(space.names, space.laws, strict=True):
        families.append(nested_rules(law, level))
        if (highest := len(families[-1].sizes) - 1) < level:
            raise ValueError(
                f"The law of {name!r} has no stable quadrature rule above Smolyak level {highest}, and level {level} "
                "was asked for. Lower the level, or use a Latin hypercube."
            )
    return families


def _size(families: list[NestedRules]) -> int:
    counts = np.ones(1, object)
    for rules in families:
        counts = np.convolve(counts, np.diff(rules.sizes, prepend=0).astype(object))[: len(rules.sizes)]
    return int(counts.sum())


def _checked_size(families: list[NestedRules], level: int) -> int:
    if (size := _size(families)) > MOST_POINTS:
        raise ValueError(
            f"A Smolyak grid of level {level} on {len(families)} inputs would have {spelled(min(size, 10**300))} "
            f"points, and the limit is {MOST_POINTS:,}. Lower the level, or use a Latin hypercube."
        )
    return size
