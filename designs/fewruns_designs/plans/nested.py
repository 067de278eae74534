"""A nested family of quadrature rules for each law, in which level l is exact to degree 2l + 1."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs import Law
from fewruns_designs.inputs.continuous import Unbounded, Uniform
from fewruns_designs.inputs.laws import PolynomialLaw
from fewruns_designs.inputs.polynomials import MAX_DEGREE
from fewruns_designs.plans.patterson import patterson_rules

FARTHEST_TAIL = 2.9e-7
"""No node has less probability beyond it than this: five standard deviations of a normal law."""
LARGEST_GAIN = 10.0
"""A rule's Σ|weight|, by which it can magnify an error in the results."""


class NestedRules(NamedTuple):
    nodes: Array
    """As probabilities, in the order in which levels add them."""
    weights: Array
    """(levels, nodes), with 0 for a node that a level does not have."""
    sizes: Positions
    """How many nodes each level has."""


def nested_rules(law: Law, level: int) -> NestedRules:
    """Levels 0 to `level`, or as many of them as the law has."""
    if isinstance(law, PolynomialLaw):
        standard, rules = _polynomial_rules(law, level)
        nodes = law.standard_to_unit(standard)
    elif law.periodic:
        rules = [np.full(size, 1 / size) for size in (2 ** (2 * k + 1).bit_length() for k in range(level + 1))]
        nodes = np.zeros(1)
        while len(nodes) < len(rules[-1]):
            nodes = np.r_[nodes, nodes + 0.5 / len(nodes)]
    else:
        nodes, shares = law.quadrature(1)
        rules = [shares] * (level + 1)
    sizes = np.array([len(rule) for rule in rules])
    weights = np.zeros((len(rules), sizes[-1]))
    weights[np.arange(sizes[-1]) < sizes[:, None]] = np.concatenate(rules)
    return NestedRules(nodes[: sizes[-1]], weights, sizes)


def _polynomial_rules(law: PolynomialLaw, level: int) -> tuple[Array, list[Array]]:
    """Petras' delayed rules: each level takes the smallest that is exact enough. Leja's nodes follow Patterson's."""
    known = []
    if isinstance(law, Uniform | Unbounded):
        known = patterson_rules(level, normal=isinstance(law, Unbounded))
    nodes, exact = np.zeros(0), -1
    rules: list[Array] = []
    while len(rules) <= level:
        if exact >= 2 * len(rules) + 1 or len(nodes) == law.levels:
            weights = _weights(law, nodes) if not rules or len(nodes) > len(rules[-1]) else rules[-1]
            if rules and np.abs(weights).sum() > LARGEST_GAIN:
                break
            rules.append(weights)
        elif len(nodes) + 2 > MAX_DEGREE:
            break
        else:
            added, exact = known.pop(0) if known else _leja_extension(law, nodes)
            nodes = np.r_[nodes, added]
    return nodes, rules


def _weights(law: PolynomialLaw, nodes: Array) -> Array:
    """Those that integrate the interpolating polynomial."""
    basis = np.vstack([np.ones(len(nodes)), law.polynomials(nodes, len(nodes) - 1).T])
    return np.asarray(np.linalg.solve(basis, np.eye(len(nodes))[0]), float)


@lru_cache(maxsize=1)
def _candidates(law: PolynomialLaw) -> tuple[Array, Array]:
    """Values that the standard variable can take, and its density there."""
    lowest, highest = law.standard(np.array([FARTHEST_TAIL, 1 - FARTHEST_TAIL]))
    unit = np.unique(law.snap(law.standard_to_unit(np.linspace(lowest, highest, 2001))))
    standard = law.standard(unit)
    return standard, np.gradient(unit, standard)


def _leja_extension(law: PolynomialLaw, nodes: Array) -> tuple[Array, int]:
    """One or two more nodes, likely and far from the others, and the degree to which the rule is then exact.

    With ω the polynomial that vanishes at the nodes, a pair such that E[ω·(z − a)·(z − b)] = 0 gains a third degree.
    """
    first, densities = _candidates(law)
    support, mass = law.measure()
    moments = (mass / mass.sum() * np.prod(support[:, None] - nodes, axis=1)) @ np.vander(support, 3, increasing=True)
    if not len(nodes):
        node = law.standard(law.snap(law.standard_to_unit(moments[1:2])))
        return node, int(abs(node[0] - moments[1]) < 1e-12)

    def merit(z: Array) -> Array:
        density = np.interp(z, first, densities, left=0, right=0)
        return np.asarray(np.sqrt(density) * np.abs(np.prod(z[:, None] - nodes, axis=1)))

    if not law.levels:
        with np.errstate(all="ignore"):
            second = (moments[2] - first * moments[1]) / (moments[1] - first * moments[0])
            merits = np.nan_to_num(merit(first) * merit(second) * np.abs(first - second), posinf=0)
        if merits.max() > 0.05 * merit(first).max() ** 2 * law.polynomials.b[0]:
            return np.array([first[merits.argmax()], second[merits.argmax()]]), len(nodes) + 2
    return first[[merit(first).argmax()]], len(nodes)
