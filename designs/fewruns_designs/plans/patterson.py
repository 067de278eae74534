"""Patterson's nested extensions of a Gauss rule: of Legendre's, and of Hermite's as Genz and Keister made them.

The polynomial q whose roots extend the roots of ω is orthogonal, under the weight ω, to all lower powers. That is
a linear system in the moments, too ill-conditioned for floats. Both laws are symmetric, so all is in t = z².
"""

import math
from decimal import Decimal, localcontext
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

from fewruns_designs.arrays import Array

UNIFORM_PAIRS = (1, 2, 4, 8, 16)
"""The pairs ±z that each extension adds to the node 0: rules of 3, 7, 15, 31 and 63 points."""
NORMAL_PAIRS = (1, 3)
"""Rules of 3 and 9 points. The next two reach 6.4 and 9 standard deviations, where simulators fail."""


def patterson_rules(level: int, *, normal: bool) -> list[tuple[Array, int]]:
    """Each rule's new nodes and the degree to which it is exact, until that is 2·level + 1 or the rules end."""
    rules: list[tuple[Array, int]] = [(np.zeros(1), 1)]
    size = 1
    pairs = NORMAL_PAIRS if normal else UNIFORM_PAIRS
    while rules[-1][1] < 2 * level + 1 and len(rules) <= len(pairs):
        nodes = _extension(pairs[: len(rules)], normal)[1]
        rules.append((np.r_[-nodes[::-1], nodes], size + 4 * len(nodes)))
        size += 2 * len(nodes)
    return rules


@cache
def _extension(pairs: tuple[int, ...], normal: bool) -> tuple[NDArray[Any], Array]:
    """z·ω(z) after these extensions, as coefficients of t, and the last one's positive nodes."""
    if not pairs:
        return np.array([Decimal(0), Decimal(1)]), np.zeros(0)
    before, count = _extension(pairs[:-1], normal)[0], pairs[-1]
    with localcontext(prec=120):
        odd = range(1, 2 * (len(before) + 2 * count), 2)
        moments = np.array([Decimal(math.prod(range(1, k, 2))) if normal else 1 / Decimal(k) for k in odd])
        weighted = [before @ moments[k : k + len(before)] for k in range(2 * count)]
        system = np.array([weighted[k : k + count + 1] for k in range(count)])
        for k in range(count):
            system[k:] = system[k + np.argsort(-np.abs(system[k:, k]))]
            pivot = system[k] / system[k, k]
            system -= np.outer(system[:, k], pivot)
            system[k] = pivot
        added = np.array([*-system[:, -1], Decimal(1)])
        slope = added[1:] * np.arange(1, count + 1).astype(object)
        roots = np.array([Decimal(root) for root in np.sort(polynomial.polyroots(added.astype(float)).real)])
        for _ in range(8):
            roots -= polynomial.polyval(roots, added) / polynomial.polyval(roots, slope)
        return np.convolve(before, added), np.sqrt(roots.astype(float))
