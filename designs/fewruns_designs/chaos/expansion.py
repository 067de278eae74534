"""A constant plus a weighted sum of terms, and its variance decomposition."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs import Space
from fewruns_designs.plans.truncation import STRIDE, stack_terms, term_values
from fewruns_designs.shares import Shares
from fewruns_designs.surrogate import Subsets


class Expansion(NamedTuple):
    terms: Positions
    coefficients: Array
    """The constant, then one for each term. Several expansions on the same terms are its rows."""

    @classmethod
    def constant(cls, value: float) -> "Expansion":
        return cls(np.zeros((0, 1), np.intp), np.array([value]))

    def at(self, space: Space, points: Array) -> Array:
        """The value at each point, along the last axis."""
        parts = [
            self.coefficients[..., :1] + self.coefficients[..., 1:] @ term_values(space, self.terms, points[part])
            for part in slices(len(points), len(self.terms))
        ]
        return np.concatenate(parts, axis=-1)

    def rows(self) -> list["Expansion"]:
        return [Expansion(self.terms, row) for row in self.coefficients]

    def pruned(self) -> "Expansion":
        """Without the terms that are zero."""
        kept = np.flatnonzero(self.coefficients[1:])
        return Expansion(self.terms[kept], self.coefficients[np.r_[0, kept + 1]])

    def shares(self, dimension: int, groups: Subsets = ()) -> Shares:
        """A term's squared coefficient is variance that belongs to exactly the factors in it."""
        energy = self.coefficients[1:] ** 2
        energy = energy / (energy.sum() or 1)
        rows, slots = np.nonzero(self.terms)
        holds = sparse.csr_array(
            (np.ones(len(rows)), (rows, self.terms[rows, slots] // STRIDE)), shape=(len(energy), dimension)
        )
        order = np.count_nonzero(self.terms, axis=1)
        pairs = (holds.T @ (holds * (energy * (order == 2))[:, None])).toarray()
        np.fill_diagonal(pairs, 0)
        members = np.array([np.isin(np.arange(dimension), group) for group in groups], float).reshape(-1, dimension)
        inside = members @ holds.T
        first, total = (energy * (order == 1)) @ holds, energy @ holds
        return Shares(first, total, pairs, (inside == order) @ energy, (inside > 0) @ energy).consistent()


def aligned(expansions: Sequence[Expansion]) -> Expansion:
    """All of them on the union of their terms, one in each row."""
    terms, columns = np.unique(stack_terms([each.terms for each in expansions]), axis=0, return_inverse=True)
    coefficients = np.zeros((len(expansions), len(terms) + 1))
    owners = np.repeat(np.arange(len(expansions)), [len(each.terms) for each in expansions])
    coefficients[:, 0] = [each.coefficients[0] for each in expansions]
    coefficients[owners, columns.ravel() + 1] = np.concatenate([each.coefficients[1:] for each in expansions])
    return Expansion(terms, coefficients)


def slices(points: int, terms: int) -> list[slice]:
    """Ranges of points few enough for the values of all terms at them to stay in the processor's cache."""
    size = max(2**20 // (terms + 1), 256)
    return [slice(start, start + size) for start in range(0, max(points, 1), size)]
