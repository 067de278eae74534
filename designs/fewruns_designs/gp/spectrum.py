"""Kernels built from each factor's orthonormal basis: k_i(u, v) = Σ_k λ_ik φ_ik(u) φ_ik(v)."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.features import Encoder, Features
from fewruns_designs.gp.kernel import Backward, Prior, Term
from fewruns_designs.surrogate import Subsets


class Spectrum:
    """log λ_ik = a_i − exp(b_i)·(k − 1) + δ_ik. The free δ, up to a degree, find that an effect is even or odd."""

    def __init__(self, encoder: Encoder, free_degrees: int) -> None:
        dimension, owners = encoder.space.dimension, encoder.owners
        self.owners, self.steps = owners, np.concatenate(encoder.degrees) - 1
        self.starts = np.array([span.start for span in encoder.spans])
        # Columns of one factor and degree share their λ, and split it.
        _, self.firsts, self.groups, sizes = np.unique(
            owners * 100 + self.steps, return_index=True, return_inverse=True, return_counts=True
        )
        self.split = 1 / sizes[self.groups]
        self.free = self.steps[self.firsts] < free_degrees
        self.prior = Prior.joined(
            Prior.of(dimension, start=-np.log(dimension) - 1.5, mean=-4, std=2.5, shared_std=4, bounds=(-25, 4)),
            Prior.of(dimension, start=0.3, mean=0.6, std=0.6, shared_std=0.6, bounds=(-2, 2.5)),
            Prior.of(int(self.free.sum()), start=0, mean=0, std=1, bounds=(-6, 6)),
        )

    def __call__(self, theta: Array) -> Array:
        dimension = len(self.starts)
        delta = np.zeros(len(self.firsts))
        delta[self.free] = theta[2 * dimension :]
        logs = theta[self.owners] - np.exp(theta[dimension + self.owners]) * self.steps + delta[self.groups]
        return np.asarray(self.split * np.exp(np.maximum(logs, -60)))

    def chain(self, theta: Array, by_log: Array) -> Array:
        """From derivatives in each log λ, along the last axis, to those in the parameters."""
        rates = np.exp(theta[len(self.starts) : 2 * len(self.starts)])
        by_level = np.add.reduceat(by_log, self.starts, axis=-1)
        by_rate = -rates * np.add.reduceat(by_log * self.steps, self.starts, axis=-1)
        return np.hstack([by_level, by_rate, np.add.reduceat(by_log, self.firsts, axis=-1)[..., self.free]])


class Slopes:
    """The spectrum of a linear trend: one log λ for each factor, then one for each skewed factor's own value."""

    def __init__(self, encoder: Encoder) -> None:
        self.owners, dimension = encoder.trend_owners, encoder.space.dimension
        self.levels = np.r_[encoder.linear_owners, dimension + np.arange(len(encoder.skewed))]
        self.starts, self.split = np.flatnonzero(np.diff(self.levels, prepend=-1)), 1 / np.bincount(self.levels)
        start = -np.log(dimension) - 2
        self.prior = Prior.joined(
            Prior.of(dimension, start=start, mean=-3, std=1.5, shared_std=3, bounds=(-25, 4)),
            Prior.of(len(encoder.skewed), start=start, mean=-5, std=2.5, shared_std=3, bounds=(-25, 10)),
        )

    def __call__(self, theta: Array) -> Array:
        return np.asarray((self.split * np.exp(theta))[self.levels])

    def chain(self, theta: Array, by_log: Array) -> Array:
        return np.add.reduceat(by_log, self.starts, axis=-1)


class Additive(Term[Features]):
    """Σ_i k_i: main effects."""

    def __init__(self, spectrum: Spectrum | Slopes) -> None:
        self.spectrum, self.prior = spectrum, spectrum.prior
        self.basis_of = attrgetter("trend" if isinstance(spectrum, Slopes) else "basis")

    def between(self, theta: Array, a: Features, b: Features) -> Array:
        return np.asarray((self.basis_of(a) * self.spectrum(theta)) @ self.basis_of(b).T)

    def diagonal(self, theta: Array, a: Features) -> Array:
        return np.asarray(self.basis_of(a) ** 2 @ self.spectrum(theta))

    def gram(self, theta: Array, a: Features) -> tuple[Array, Backward]:
        scaled = self.basis_of(a) * self.spectrum(theta)

        def backward(w: Array, alpha: Array) -> tuple[Array, Array]:
            by_log = np.vstack(
                [np.einsum("nk,nk->k", scaled, w @ self.basis_of(a)), scaled * (alpha @ self.basis_of(a))]
            )
            by_theta = self.spectrum.chain(theta, by_log)
            return by_theta[0], by_theta[1:]

        return scaled @ self.basis_of(a).T, backward

    def swapped(
        self, theta: Array, base: Features, other: Features, subsets: Subsets, centres: Features, weights: Array
    ) -> Array:
        coefficients = self.spectrum(theta) * (weights @ self.basis_of(centres))
        taken = np.zeros((len(subsets), self.spectrum.owners.max() + 1))
        for row, subset in zip(taken, subsets, strict=True):
            row[list(subset)] = 1
        taken = taken[:, self.spectrum.owners] * coefficients
        return np.asarray(taken @ self.basis_of(other).T + (coefficients - taken) @ self.basis_of(base).T)


class Product(Term[Features]):
    """s²·Π_i (1 + k_i): interactions of every order. Its parameters are log s², then a spectrum."""

    def __init__(self, encoder: Encoder, free_degrees: int) -> None:
        self.spectrum, self.spans = Spectrum(encoder, free_degrees), encoder.spans
        self.prior = Prior.joined(Prior.of(1, start=0, mean=1, std=3, bounds=(-8, 8)), self.spectrum.prior)

    def _factors(self, theta: Array, a: Features, b: Features) -> Iterator[Array]:
        """One at a time, since together they can fill the memory."""
        scaled = a.basis * self.spectrum(theta[1:])
        for span in self.spans:
            factor = scaled[:, span] @ b.basis[:, span].T
            factor += 1
            yield factor

    def between(self, theta: Array, a: Features, b: Features) -> Array:
        return _product(np.exp(theta[0]), self._factors(theta, a, b))

    def diagonal(self, theta: Array, a: Features) -> Array:
        variances = np.add.reduceat(a.basis**2 * self.spectrum(theta[1:]), self.spectrum.starts, axis=1)
        return np.asarray(np.exp(theta[0]) * (1 + variances).prod(axis=1))

    def gram(self, theta: Array, a: Features) -> tuple[Array, Backward]:
        matrix = self.between(theta, a, a)

        def backward(w: Array, alpha: Array) -> tuple[Array, Array]:
            weighted, moved = w * matrix, matrix * alpha
            traces, moves = np.empty_like(a.basis), np.empty_like(a.basis)
            for span, factor in zip(self.spans, self._factors(theta, a, a), strict=True):
                inverse = np.reciprocal(factor, out=factor)
                traces[:, span] = (weighted * inverse) @ a.basis[:, span]
                moves[:, span] = (moved * inverse) @ a.basis[:, span]
            scaled = a.basis * self.spectrum(theta[1:])
            by_theta = self.spectrum.chain(theta[1:], np.vstack([(scaled * traces).sum(axis=0), scaled * moves]))
            return np.r_[weighted.sum(), by_theta[0]], np.column_stack([matrix @ alpha, by_theta[1:]])

        return matrix, backward

    def swapped(
        self, theta: Array, base: Features, other: Features, subsets: Subsets, centres: Features, weights: Array
    ) -> Array:
        old = list(self._factors(theta, base, centres))
        new = list(self._factors(theta, other, centres)) if any(subsets) else []
        whole = _product(np.exp(theta[0]), iter(old))
        values = np.empty((len(subsets), len(whole)))
        for row, subset in enumerate(subsets):
            matrix = whole
            for column in subset:
                matrix = matrix * new[column]
                matrix /= old[column]
            values[row] = matrix @ weights
        return values


def _product(scale: float, factors: Iterator[Array]) -> Array:
    product = scale * next(factors)
    for factor in factors:
        product *= factor
    return product
