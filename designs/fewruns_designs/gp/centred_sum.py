"""The kernel of main effects and pairs: Σ_i σ_i·k_i + Σ_{i<j} σ_ij·k_i·k_j, each k_i centred (equation 4).

With the k_i stacked, the pairs are one product with the matrix σ_ij, so no pair's own kernel matrix is ever formed.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array, Mask
from fewruns_designs.gp.centred import centred_kernel
from fewruns_designs.gp.kernel import Backward, Prior, Term
from fewruns_designs.inputs import Space
from fewruns_designs.surrogate import Subsets

FREE_PAIRS = 12
"""Up to this many factors, each pair's variance has a parameter of its own."""
HEREDITY = 0.6
BLOCK = 2**14


class Sites(NamedTuple):
    coordinates: Array
    """(points, factors)"""

    def mixed(self, other: "Sites", subset: Iterable[int]) -> "Sites":
        """These sites, with some factors taken from the others."""
        coordinates, columns = self.coordinates.copy(), list(subset)
        coordinates[:, columns] = other.coordinates[:, columns]
        return Sites(coordinates)


class Parameters(NamedTuple):
    """Those of some factors: the kept ones, unless others are asked for."""

    rates: Array
    mains: Array
    pairs: Array
    """Symmetric, with a zero diagonal."""


class CentredSum(Term[Sites]):
    """Its parameters are the log rates, the log σ_i, then v and δ, with which a pair leans on its two main effects:

    log σ_ij = u_i + u_j + δ_ij,   u_i = HEREDITY·log σ_i + v_i
    """

    def __init__(self, space: Space, circular: str, nodes: int) -> None:
        size = self.dimension = space.dimension
        self.kernels = [centred_kernel(law, circular, nodes) for law in space.laws]
        self.kept = list(range(size))
        self.radius_of = {space.columns[name][1]: space.columns[name][0] for name in space.disks}
        self.centres = {c: self.kernels[c].coordinates(np.zeros(1))[0] for c in self.radius_of.values()}
        self.free = np.triu_indices(size if size <= FREE_PAIRS else 0, 1)
        self.prior = Prior.joined(
            *(kernel.prior for kernel in self.kernels),
            Prior.of(size, start=-np.log(size), mean=-2, std=2.5, shared_std=2, bounds=(-22, 6)),
            Prior.of(size, start=-0.5 - 0.4 * np.log(size), mean=-0.5, std=1, shared_std=1, bounds=(-10, 8)),
            Prior.of(len(self.free[0]), start=0, mean=0, std=1.5, bounds=(-12, 8)),
        )

    def encode(self, points: Array) -> Sites:
        return Sites(
            np.array([kernel.coordinates(unit) for kernel, unit in zip(self.kernels, points.T, strict=True)]).T
        )

    def averaged(self, kept: Sequence[int]) -> "CentredSum":
        """The kernel of the mean over all other factors. Every term that has one of them drops out."""
        term = copy.copy(self)
        term.kept = sorted({*kept} & {*self.kept})
        return term

    def unpack(self, theta: Array, columns: list[int] | None = None) -> Parameters:
        rates, mains, leanings = theta[: 3 * self.dimension].reshape(3, -1)
        logs = np.add.outer(*[HEREDITY * mains + leanings] * 2)
        logs[self.free] += theta[3 * self.dimension :]
        pairs = np.triu(np.exp(logs), 1)
        kept = columns or self.kept
        return Parameters(np.exp(rates[kept]), np.exp(mains[kept]), (pairs + pairs.T)[np.ix_(kept, kept)])

    def active(self, theta: Array, floor: float) -> list[int]:
        """The factors whose terms have a variance above `floor`, and those of disks."""
        fit = self.unpack(theta)
        columns = np.compress(fit.mains + fit.pairs.sum(axis=1) > floor, self.kept)
        return [*columns.tolist(), *self.radius_of, *self.centres]

    def pair_powers(self, i: int, j: int) -> Array:
        """∂log σ_ij/∂θ, for i < j."""
        members = np.isin(np.arange(self.dimension), [i, j])
        return np.hstack([0 * members, HEREDITY * members, members, (self.free[0] == i) & (self.free[1] == j)])

    def _along(self, column: int, coordinates: Array | float) -> Sites:
        """Sites at which only one factor is defined."""
        table = np.full((np.size(coordinates), self.dimension), np.nan)
        table[:, column] = coordinates
        return Sites(table)

    def origin(self, radius: int) -> Sites:
        return self._along(radius, self.centres[radius])

    def _at_centre(self, column: int, sites: Sites) -> Mask | slice:
        """A disk's centre has no angle. Its value is the mean over angles, in which the angle's terms vanish."""
        if (radius := self.radius_of.get(column)) is None:
            return slice(0)
        return np.asarray(sites.coordinates[:, radius] == self.centres[radius])

    def factor(self, column: int, rate: float, a: Sites, b: Sites, between: Array | None = None) -> Array:
        """One factor's k_i. Given that as `between`, its slope."""
        kernel, right = self.kernels[column], b.coordinates[:, column]
        left = right if a is b else a.coordinates[:, column]
        matrix = kernel.between(rate, left, right) if between is None else kernel.slope(rate, left, right, between)
        matrix[self._at_centre(column, a)] = matrix[:, self._at_centre(column, b)] = 0
        return matrix

    def factor_diagonal(self, column: int, rate: float, a: Sites) -> Array:
        variance = self.kernels[column].diagonal(rate, a.coordinates[:, column])
        variance[self._at_centre(column, a)] = 0
        return variance

    def root(self, column: int, rate: float, centres: Sites) -> Array:
        """F_i, (nodes, centres), such that equation 7's Γ_i is F_iᵀF_i."""
        kernel = self.kernels[column]
        return np.sqrt(kernel.weights)[:, None] * self.factor(column, rate, self._along(column, kernel.nodes), centres)

    def effects(self, theta: Array, centres: Sites, weights: Array) -> Iterator[tuple[int, int, Array]]:
        """For each main effect (i, i) and pair (i, j), an array whose sum of squares is its variance, αᵀΓα.

        Applying α to F, rather than to Γ, keeps the digits that a large α would cancel.
        """
        fit, kept = self.unpack(theta), self.kept
        roots = [self.root(column, rate, centres) for column, rate in zip(kept, fit.rates, strict=True)]
        for column, main, root in zip(kept, fit.mains, roots, strict=True):
            yield column, column, main * (root @ weights)
        for i, j in combinations(range(len(kept)), 2):
            yield kept[i], kept[j], (roots[i] * (fit.pairs[i, j] * weights)) @ roots[j].T

    def _stacks(self, fit: Parameters, a: Sites, b: Sites) -> Iterator[tuple[slice, Sites, Array, Array]]:
        """For each block of `a`: its rows, its sites, and k_i and Σ_j σ_ij·k_j as (factors, rows, len(b))."""
        height, width = len(a.coordinates), len(b.coordinates)
        step = max(BLOCK // max(width, 1), 1)
        for start in range(0, height, step):
            rows = slice(start, start + step)
            block = a if height <= step else Sites(a.coordinates[rows])
            stack = np.empty((len(self.kept), len(block.coordinates), width))
            for layer, column, rate in zip(stack, self.kept, fit.rates, strict=True):
                layer[:] = self.factor(column, rate, block, b)
            yield rows, block, stack, np.tensordot(fit.pairs, stack, 1)

    def between(self, theta: Array, a: Sites, b: Sites) -> Array:
        fit, matrix = self.unpack(theta), np.empty((len(a.coordinates), len(b.coordinates)))
        for rows, _, stack, partners in self._stacks(fit, a, b):
            matrix[rows] = _total(fit, stack, partners)
        return matrix

    def diagonal(self, theta: Array, a: Sites) -> Array:
        fit, stack = self.unpack(theta), np.empty((len(self.kept), len(a.coordinates)))
        for layer, column, rate in zip(stack, self.kept, fit.rates, strict=True):
            layer[:] = self.factor_diagonal(column, rate, a)
        return _total(fit, stack, fit.pairs @ stack)

    def gram(self, theta: Array, a: Sites) -> tuple[Array, Backward]:
        fit = self.unpack(theta)

        def backward(w: Array, alpha: Array) -> tuple[Array, Array]:
            # Row by row, Σ_b ∂K[a, b]/∂θ times W[a, b], and times α[b].
            sums = np.empty((len(alpha), len(theta), 2))
            for rows, block, stack, partners in self._stacks(fit, a, a):
                both = np.stack(np.broadcast_arrays(w[rows], alpha), axis=-1)
                by_leaning = (stack * partners).swapaxes(0, 1) @ both
                by_main = fit.mains[:, None] * (stack.swapaxes(0, 1) @ both) + HEREDITY * by_leaning
                partners += fit.mains[:, None, None]
                for column, rate in enumerate(fit.rates):
                    partners[column] *= self.factor(column, rate, block, a, stack[column])
                by_pair = self._by_pair(fit, stack.swapaxes(0, 1), both)
                sums[rows] = np.hstack([partners.swapaxes(0, 1) @ both, by_main, by_leaning, by_pair])
            return sums[..., 0].sum(axis=0), sums[..., 1]

        return self.between(theta, a, a), backward

    def _by_pair(self, fit: Parameters, stack: Array, both: Array) -> Array:
        """Σ_b σ_ij·k_i·k_j·both for each free pair, as (rows, pairs, 2), from (rows, factors, runs)."""
        left, right = self.free
        if not len(left):
            return np.empty((len(stack), 0, 2))
        sums = [((stack * both[:, None, :, side]) @ stack.mT)[:, left, right] for side in (0, 1)]
        return np.asarray(np.stack(sums, axis=-1) * fit.pairs[left, right, None])

    def swapped(
        self, theta: Array, base: Sites, other: Sites, subsets: Subsets, centres: Sites, weights: Array
    ) -> Array:
        """The kernel is linear in each k_i, so a swap of one factor costs only that factor."""
        fit, values = self.unpack(theta), np.empty((len(subsets), len(base.coordinates)))
        places = {column: place for place, column in enumerate(self.kept)}
        on_disks = {*self.radius_of, *self.centres}
        for rows, block, stack, partners in self._stacks(fit, base, centres):
            values[:, rows] = _total(fit, stack, partners) @ weights
            for row, subset in zip(values, subsets, strict=True):
                mixed = block.mixed(Sites(other.coordinates[rows]), subset)
                if len(subset) > 1 or on_disks.intersection(subset):
                    row[rows] = self.between(theta, mixed, centres) @ weights
                elif len(subset) and (place := places.get(subset[0])) is not None:
                    change = self.factor(subset[0], fit.rates[place], mixed, centres) - stack[place]
                    row[rows] += (change * (fit.mains[place] + partners[place])) @ weights
        return values


def _total(fit: Parameters, stack: Array, partners: Array) -> Array:
    return np.asarray(np.tensordot(fit.mains, stack, 1) + np.einsum("i...,i...->...", stack, partners) / 2)
