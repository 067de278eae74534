"""Designs that make the dispersion matrix D = (ZᵀZ)⁻¹ of a polynomial small, by exchanging one point at a time.

The criteria are D's determinant (D), its trace (A) and its largest eigenvalue (E). No point is repeated, since a
simulator would give the same result, and an input with a tail stays within its central 99%.
"""

import numpy as np
from scipy import linalg

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs import Space
from fewruns_designs.plans.sobol import sobol_points
from fewruns_designs.plans.truncation import count_terms, spelled, term_values, truncation

MOST_TERMS = 1000
MOST_POINTS = 5000
TAIL = 0.005
SWEEPS = 6
WORK = 4e8
"""Exchanges stop once they have gone through this many matrix entries: a few seconds."""


def optimal_size(space: Space, degree: int | None = None) -> int:
    """The default size: half as many points again as the polynomial has terms, so that its error can be measured."""
    terms = _checked_count(space, degree or _default_degree(space, np.inf))
    return int(min(terms + max(terms // 2, 3), space.size))


def check_optimal(space: Space, size: int, degree: int | None = None) -> None:
    """Refuse what `optimal_points` would, without the work."""
    degree = degree or _default_degree(space, size)
    if size < (terms := _checked_count(space, degree)):
        raise ValueError(
            f"An optimal design of degree {degree} on these inputs needs at least {terms} points, one for each term, "
            f"and {size} were asked for. Raise the size or lower the degree."
        )
    if size > MOST_POINTS:
        raise ValueError(f"An optimal design has at most {MOST_POINTS:,} points, not {size:,}. Use a Latin hypercube.")


def optimal_points(
    space: Space, size: int, *, criterion: str = "D", degree: int | None = None, rng: np.random.Generator
) -> Array:
    """`size` distinct points, or all those of a smaller finite space. The default degree is 2, if the size allows."""
    check_optimal(space, size, degree)
    degree = degree or _default_degree(space, size)
    terms = truncation(space, degree)
    candidates = _candidates(space, degree, 2000 + 2 * size, rng)
    if len(candidates) <= size:
        return candidates
    design = np.column_stack([np.ones(len(candidates)), term_values(space, terms, candidates).T])
    # Pivoting picks the points that add most volume, which is a regular start.
    chosen = linalg.qr(design.T, mode="r", pivoting=True)[1][:size].astype(np.intp)
    for stage in {"D": "D", "A": "A", "E": "AE"}[criterion]:
        _exchange(design, chosen, stage)
    return np.asarray(candidates[rng.permutation(chosen)])


def _default_degree(space: Space, size: float) -> int:
    return 2 if count_terms(space, 2) <= min(size, 250) else 1


def _checked_count(space: Space, degree: int) -> int:
    if (terms := count_terms(space, degree)) > MOST_TERMS:
        raise ValueError(
            f"A polynomial of degree {degree} in {space.dimension} inputs would have {spelled(terms)} terms, and an "
            f"optimal design allows {MOST_TERMS:,}. Lower the degree, or use a Latin hypercube."
        )
    return int(terms)


def _candidates(space: Space, degree: int, size: int, rng: np.random.Generator) -> Array:
    """Points whose density rises toward the edges. Half are rounded to Chebyshev's extrema, where optima lie."""
    points = sobol_points(space.dimension, size, rng=rng)
    for law, unit in zip(space.laws, points.T, strict=True):
        if law.ordered and not law.periodic:
            unit[: size // 2] = np.floor(unit[: size // 2] * (degree + 1)) / degree
            unit[:] = np.sin(np.pi / 2 * unit) ** 2
            if not law.bounded:
                unit[:] = TAIL + (1 - 2 * TAIL) * unit
    return rng.permutation(np.unique(space.snap(points.round(12)), axis=0))


def _exchange(design: Array, chosen: Positions, criterion: str) -> None:
    """Improve `chosen`, rows of the candidates' `design`, in place."""
    count = design.shape[1]
    step_work = design.size + (2 * count**3 if criterion == "E" else 0)
    unchanged = 0
    for step in range(min(SWEEPS * len(chosen), int(WORK / step_work))):
        if (position := step % len(chosen)) == 0:
            dispersion = np.linalg.inv(design[chosen].T @ design[chosen] + 1e-6 * np.eye(count))
            solved = design @ dispersion
        old = chosen[position]
        leverage, shared = np.einsum("ct,ct->c", solved, design), solved @ design[old]
        # Fedorov's ratio of the information's determinant after the exchange to that before it.
        ratio = (1 + leverage) * (1 - leverage[old]) + shared**2
        gain = ratio - 1
        if criterion != "D":
            turned = solved
            if criterion == "E":
                spectrum, vectors = np.linalg.eigh(dispersion)
                turned = solved @ (vectors * (spectrum / spectrum[-1]) ** 4)[:, -32:]
            norms = np.einsum("ct,ct->c", turned, turned)
            fall = (1 - leverage[old]) * norms + 2 * shared * (turned @ turned[old]) - (1 + leverage) * norms[old]
            gain = np.where(ratio > 1e-6, fall / np.maximum(ratio, 1e-6), 0)
        gain[chosen] = 0
        unchanged += 1
        for new in np.argsort(-gain)[: 8 if criterion == "E" else 1]:
            if gain[new] <= 1e-10:
                break
            pair = solved[[new, old]]
            update = np.linalg.solve(np.diag([1.0, -1.0]) + pair @ design[[new, old]].T, pair)
            if criterion != "E" or np.linalg.eigvalsh(dispersion - pair.T @ update)[-1] < spectrum[-1]:
                dispersion -= pair.T @ update
                solved -= (design @ pair.T) @ update
                chosen[position], unchanged = new, 0
                break
        if unchanged >= len(chosen):
            return
