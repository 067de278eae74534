"""Finite sets of products of the laws' basis functions.

A set of terms is an integer array, (terms, most factors in one term). Each entry codes one basis function as
factor·STRIDE + its number from 1; 0 pads. The constant is not a term.
"""

from collections.abc import Sequence

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs import Space

STRIDE = 2**24
HIGHEST_DEGREE = 100
TICKS = 2**14
"""A term's degreesᵠ are summed in whole ticks, so that a hyperbolic set can be counted without being built."""


def _ticks(degrees: Positions, degree: int, q_norm: float) -> Positions:
    return np.asarray((degrees / max(degree, 1)) ** q_norm * TICKS).astype(np.intp)


def count_terms(space: Space, degree: int, q_norm: float = 1.0) -> float:
    """The size of `truncation`, plus one for the constant."""
    counts = np.zeros(TICKS + 1)
    counts[0] = 1
    for law in space.laws:
        before = counts.copy()
        for cost, copies in zip(
            *np.unique(_ticks(law.degrees(degree), degree, q_norm), return_counts=True), strict=True
        ):
            counts[cost:] += copies * before[: TICKS + 1 - cost]
    return float(counts.sum())


def truncation(
    space: Space, degree: int, q_norm: float = 1.0, *, limits: Sequence[int] | None = None, most: float = np.inf
) -> Positions:
    """Every term with (Σ degreeᵠ)^(1/q) ≤ `degree`, main effects first. `limits` caps each factor's own degree.

    Raises OverflowError, before the memory is spent, if they are more than `most`.
    """
    limits = [degree] * space.dimension if limits is None else limits
    degrees = [law.degrees(min(degree, limit)) for law, limit in zip(space.laws, limits, strict=True)]
    codes = np.concatenate([factor * STRIDE + np.arange(1, len(own) + 1) for factor, own in enumerate(degrees)])
    costs = _ticks(np.concatenate(degrees), degree, q_norm)
    layers, spent = [codes[:, None]], costs
    while len(open_terms := np.flatnonzero(spent + costs.min(initial=TICKS) <= TICKS)):
        fits = (costs <= TICKS - spent[open_terms, None]) & (codes // STRIDE > layers[-1][open_terms, -1:] // STRIDE)
        if not fits.any():
            break
        if sum(map(len, layers)) + np.count_nonzero(fits) > most:
            raise OverflowError
        parents, added = np.nonzero(fits)
        layers.append(np.column_stack([layers[-1][open_terms[parents]], codes[added]]))
        spent = spent[open_terms[parents]] + costs[added]
    return stack_terms(layers)


def stack_terms(sets: Sequence[Positions]) -> Positions:
    """One set after another, padded to one width."""
    stacked = np.zeros((sum(map(len, sets)), max(terms.shape[1] for terms in sets)), np.intp)
    for terms, end in zip(sets, np.cumsum([len(terms) for terms in sets]), strict=True):
        stacked[end - len(terms) : end, : terms.shape[1]] = terms
    return stacked


def term_degrees(space: Space, terms: Positions) -> Positions:
    """The degree of each entry of `terms`, and 0 for padding."""
    degrees = [np.r_[0, law.degrees(HIGHEST_DEGREE)] for law in space.laws]
    starts = np.cumsum([0, *map(len, degrees)])
    return np.asarray(np.concatenate(degrees)[starts[terms // STRIDE] + terms % STRIDE])


def term_values(space: Space, terms: Positions, points: Array) -> Array:
    """Each term at each point, as (terms, points). At a disk's centre a term takes its mean over angles."""
    factors, numbers = np.divmod(terms, STRIDE)
    widths = np.zeros(space.dimension, np.intp)
    np.maximum.at(widths, factors, numbers)
    starts = np.cumsum(widths) - widths
    table = np.ones((widths.sum() + 1, len(points)))
    radii = {space.columns[name][1]: space.columns[name][0] for name in space.disks}
    for factor in np.flatnonzero(widths).tolist():
        law, width = space.laws[factor], widths[factor]
        basis = law.basis(points[:, factor], int(law.degrees(HIGHEST_DEGREE)[width - 1]))[:, :width].T
        table[starts[factor] + 1 :][:width] = basis * (points[:, radii[factor]] > 0) if factor in radii else basis
    rows = starts[factors] + numbers
    values = table[rows[:, 0]]
    for column in rows.T[1:]:
        if len(present := np.flatnonzero(column)):
            values[present[0] :] *= table[column[present[0] :]]
    return np.asarray(values)


def spelled(count: float) -> str:
    """A size for a message."""
    return f"{count:,.0f}" if count < 1e15 else f"about {count:.1e}" if count < 1e300 else "more than 1e+300"
