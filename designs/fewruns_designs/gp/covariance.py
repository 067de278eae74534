"""A model's posterior covariance on a set of points, in the output's own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.kernel import Kernel, rows_of


@dataclass(frozen=True)
class Part:
    """One process: cov(a, b) = scale(a)·(k(a, b) − explained(a)·explained(b)ᵀ)·scale(b)."""

    kernel: Kernel
    encoded: Any
    explained: Array
    scale: Array

    def scaled(self, factor: Array | float) -> "Part":
        return replace(self, scale=self.scale * factor)


@dataclass(frozen=True)
class Covariance:
    """The sum of some processes and of a low-rank term, wobble·wobbleᵀ."""

    mean: Array
    variance: Array
    noise: Array
    """The variance that a run at each point would add."""
    parts: Sequence[Part]
    wobble: Array

    def column(self, index: int) -> Array:
        """Every point's covariance with one of them."""
        column = self.wobble @ self.wobble[index]
        for part in self.parts:
            prior = part.kernel.between(rows_of(part.encoded, slice(index, index + 1)), part.encoded)[0]
            column += part.scale[index] * (prior - part.explained @ part.explained[index]) * part.scale
        return np.asarray(column)

    def of_sums(self, weights: Array, other: "Covariance") -> Array:
        """The covariance of weighted sums over these points, (sums, points), with each of the other's points."""
        cross = weights @ self.wobble @ other.wobble.T
        for mine, theirs in zip(self.parts, other.parts, strict=True):
            scaled = weights * mine.scale
            prior = scaled @ mine.kernel.between(mine.encoded, theirs.encoded)
            cross += (prior - scaled @ mine.explained @ theirs.explained.T) * theirs.scale
        return np.asarray(cross)
