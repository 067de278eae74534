"""Polynomials orthonormal under a discrete measure, by their three-term recurrence."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg import eigh_tridiagonal

from fewruns_designs.arrays import Array

MAX_DEGREE = 64


@dataclass(frozen=True)
class Polynomials:
    """b[k]·φ[k+1](z) = (z − a[k])·φ[k](z) − b[k−1]·φ[k−1](z), with φ[0] = 1."""

    a: Array
    b: Array

    @classmethod
    def under(cls, nodes: Array, weights: Array) -> "Polynomials":
        return cls._under(nodes.tobytes(), weights.tobytes())

    @classmethod
    @lru_cache(maxsize=256)
    def _under(cls, node_bytes: bytes, weight_bytes: bytes) -> "Polynomials":
        """Lanczos' process, orthogonalised twice so that it stays exact up to the number of nodes."""
        nodes, weights = np.frombuffer(node_bytes), np.frombuffer(weight_bytes)
        size = min(MAX_DEGREE + 1, len(nodes))
        vectors = np.zeros((size + 1, len(nodes)))
        vectors[0] = np.sqrt(weights / weights.sum())
        a, b = np.zeros(size), np.zeros(size)
        for k in range(size):
            vector = nodes * vectors[k]
            a[k] = vector @ vectors[k]
            for _ in range(2):
                vector -= (vectors[: k + 1] @ vector) @ vectors[: k + 1]
            b[k] = np.linalg.norm(vector)
            vectors[k + 1] = vector / max(b[k], 1e-300)
        return cls(a, b)

    def __call__(self, z: Array, degree: int) -> Array:
        """φ[1] to φ[degree] at z, as (len(z), degree)."""
        values = np.empty((degree + 1, len(z)))
        values[0] = 1
        values[1:] = (z - self.a[:degree, None]) / self.b[:degree, None]
        for k, ratio in enumerate((self.b[:degree][:-1] / self.b[1:degree]).tolist(), 1):
            values[k + 1] *= values[k]
            values[k + 1] -= ratio * values[k - 1]
        return values[1:].T

    def gauss_rule(self, size: int) -> tuple[Array, Array]:
        """Golub and Welsch's nodes and weights, exact to degree 2·size − 1."""
        size = min(size, len(self.a))
        nodes, vectors = eigh_tridiagonal(self.a[:size], self.b[: size - 1])
        return nodes, vectors[0] ** 2
