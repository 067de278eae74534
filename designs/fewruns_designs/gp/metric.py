"""Kernels in a learned metric, for what does not follow the axes: ridges, resonances, kinks and peaks."""

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.features import Encoder, Features
from fewruns_designs.gp.kernel import Backward, Prior, Term
from fewruns_designs.surrogate import Subsets


class Cauchy:
    """1/(1 + r²/6): smooth, and mixing many scales. `at` may overwrite its argument."""

    @staticmethod
    def at(squares: Array) -> Array:
        squares += 6
        return np.divide(6, squares, out=squares)

    @classmethod
    def with_slope(cls, squares: Array) -> tuple[Array, Array]:
        values = cls.at(squares)
        return values, values**2 / -6


class Matern:
    """(1 + r + r²/3)·exp(−r), twice differentiable: rough enough for kinks."""

    @staticmethod
    def at(squares: Array) -> Array:
        distance = np.sqrt(np.abs(squares, out=squares))
        squares /= 3
        squares += distance
        squares += 1
        squares *= np.exp(np.negative(distance, out=distance), out=distance)
        return squares

    @staticmethod
    def with_slope(squares: Array) -> tuple[Array, Array]:
        distance = np.sqrt(np.abs(squares))
        decay = np.exp(-distance)
        return (1 + distance + squares / 3) * decay, (1 + distance) * decay / -6


class Metric(Term[Features]):
    """s²·shape(r²), with r² = Σ_i exp(c_i)·Δx_i² + Σ_k (w_k·Δx)².

    Its parameters are log s², then c for each factor, then each direction w.
    """

    def __init__(self, encoder: Encoder, shape: type[Cauchy | Matern], directions: int) -> None:
        self.encoder, self.shape, self.directions = encoder, shape, directions
        self.dimension, self.owners = encoder.space.dimension, encoder.linear_owners
        self.starts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        self.split = 1 / np.bincount(self.owners)[self.owners]
        self.prior = Prior.joined(
            Prior.of(1, start=0, mean=0, std=3, bounds=(-12, 10)),
            Prior.of(self.dimension, start=-np.log(self.dimension), mean=-3, std=2.5, shared_std=2, bounds=(-20, 5)),
            Prior.of(directions * len(self.owners), start=0, mean=0, std=0.5, bounds=(-10, 10)),
        )

    def _unpack(self, theta: Array) -> tuple[Array, Array]:
        rates = np.exp(theta[1 : 1 + self.dimension])[self.owners] * self.split
        return rates, theta[1 + self.dimension :].reshape(self.directions, len(self.owners))

    def _mapped(self, theta: Array, linear: Array) -> Array:
        rates, directions = self._unpack(theta)
        flat = self.encoder.flattened(linear)
        return np.hstack([flat * np.sqrt(rates), flat @ directions.T])

    def between(self, theta: Array, a: Features, b: Features) -> Array:
        return np.asarray(
            np.exp(theta[0]) * self.shape.at(_squares(self._mapped(theta, a.linear), self._mapped(theta, b.linear)))
        )

    def diagonal(self, theta: Array, a: Features) -> float:
        return float(np.exp(theta[0]))

    def gram(self, theta: Array, a: Features) -> tuple[Array, Backward]:
        mapped, x = self._mapped(theta, a.linear), self.encoder.flattened(a.linear)
        matrix, slope = (np.exp(theta[0]) * part for part in self.shape.with_slope(_squares(mapped, mapped)))
        rates, directions = self._unpack(theta)

        def backward(w: Array, alpha: Array) -> tuple[Array, Array]:
            along = [2 * (x @ direction)[:, None] for direction in directions]

            def spread(weights: Array) -> Array:
                """Σ_b weights[a, b]·∂r²[a, b]/∂θ, as (runs, parameters)."""
                total, pulled = weights.sum(axis=1)[:, None], weights @ x
                by_rate = (x * (x * total - 2 * pulled) + weights @ x**2) * rates
                turns = [y * (x * total - pulled) - x * (weights @ y) + weights @ (x * y) for y in along]
                return np.hstack([np.add.reduceat(by_rate, self.starts, axis=1), *turns])

            traces = np.r_[np.vdot(w, matrix), spread(w * slope).sum(axis=0)]
            return traces, np.column_stack([matrix @ alpha, spread(slope * alpha)])

        return matrix, backward

    def swapped(
        self, theta: Array, base: Features, other: Features, subsets: Subsets, centres: Features, weights: Array
    ) -> Array:
        fixed, scaled = self._mapped(theta, centres.linear), np.exp(theta[0]) * weights
        mixed = (self.encoder.mixed(base.linear, other.linear, subset) for subset in subsets)
        return np.array([self.shape.at(_squares(self._mapped(theta, linear), fixed)) @ scaled for linear in mixed])

    def promising_direction(self, theta: Array, a: Features, w: Array) -> Array:
        """The new direction along which the cost, whose derivative in the kernel matrix is `w`, falls fastest."""
        mapped, x = self._mapped(theta, a.linear), self.encoder.flattened(a.linear)
        pulls = w * self.shape.with_slope(_squares(mapped, mapped))[1]
        scales = np.sqrt(self._unpack(theta)[0]) + 0.05
        curvature = x.T @ (pulls.sum(axis=1)[:, None] * x - pulls @ x)
        return np.asarray(np.linalg.eigh(curvature * np.outer(scales, scales))[1][:, 0] * scales)


def _squares(a: Array, b: Array) -> Array:
    """Squared distances, by one matrix product."""
    left = np.column_stack([a, np.einsum("nc,nc->n", a, a), np.ones(len(a))])
    right = np.column_stack([-2 * b, np.ones(len(b)), np.einsum("nc,nc->n", b, b)])
    return left @ right.T
