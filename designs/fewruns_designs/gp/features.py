"""What kernels see of a point: each factor's orthonormal basis, and coordinates in which to measure distance."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import stats

from fewruns_designs.arrays import Array, Positions
from fewruns_designs.inputs import Law, Space
from fewruns_designs.inputs.continuous import LogUniform, Unbounded
from fewruns_designs.inputs.laws import PolynomialLaw
from fewruns_designs.inputs.polynomials import Polynomials

LARGEST_KEPT = 2**20
NORMAL = Unbounded(stats.norm())


class Features(NamedTuple):
    basis: Array
    """(points, basis functions), factor after factor."""
    linear: Array
    """(points, coordinates), each of about unit variance."""
    trend: Array
    """(points, slopes): `linear`, then the standardised values of the skewed factors."""


class Encoder:
    def __init__(self, space: Space) -> None:
        self.space = space
        # Powers of a value run wild in its tail. Hermite's polynomials of its normal score are tamer.
        self.laws = [NORMAL if law.has_tail else law for law in space.laws]
        self.degrees = [law.degrees(law.resolution) for law in self.laws]
        ends = np.cumsum([len(degrees) for degrees in self.degrees])
        self.spans = [slice(end - len(degrees), end) for end, degrees in zip(ends, self.degrees, strict=True)]
        self.owners: Positions = np.repeat(np.arange(space.dimension), [len(degrees) for degrees in self.degrees])
        self.is_linear = np.concatenate(self.degrees) == 1
        self.linear_owners = self.owners[self.is_linear]
        self.disks = [space.columns[name] for name in space.disks]
        on_disks = {column for disk in self.disks for column in disk}
        self.logarithmic = {
            column: polynomials
            for column, law in enumerate(self.laws)
            if column not in on_disks and (polynomials := _polynomials_of_logarithm(law))
        }
        self.skewed = {column: moments for column, law in enumerate(space.laws) if (moments := _skewed_moments(law))}
        self.trend_owners = np.r_[self.linear_owners, np.array(list(self.skewed), np.intp)]
        self._kept: deque[tuple[Array, Features]] = deque(maxlen=8)

    def __call__(self, points: Array) -> Features:
        """Runs and integration points are frozen, and come again and again, so their features are kept."""
        if kept := [features for known, features in self._kept if known is points]:
            return kept[0]
        features = self._encoded(points)
        if not points.flags.writeable and features.basis.size <= LARGEST_KEPT:
            self._kept.append((points, features))
        return features

    def _encoded(self, points: Array) -> Features:
        basis = np.empty((len(self.owners), len(points))).T
        for column, (law, span) in enumerate(zip(self.laws, self.spans, strict=True)):
            if column in self.logarithmic:
                basis[:, span] = self.logarithmic[column](np.log(law.quantile(points[:, column])), law.resolution)
            else:
                basis[:, span] = law.basis(points[:, column], law.resolution)
        for radius, angle in self.disks:
            # The centre has no angle: its value is the mean over angles, where the angle's basis is zero.
            basis[points[:, radius] == 0, self.spans[angle]] = 0
        linear, laws = basis[:, self.is_linear], self.space.laws
        own = [(laws[column].quantile(points[:, column]) - mean) / std for column, (mean, std) in self.skewed.items()]
        return Features(basis, linear, np.column_stack([linear, *own]))

    def mixed(self, base: Array, other: Array, subset: Sequence[int]) -> Array:
        """The `linear` features of `base`, with those of a subset of factors from `other`."""
        taken = np.zeros(self.space.dimension, bool)
        taken[list(subset)] = True
        return np.where(taken[self.linear_owners], other, base)

    def flattened(self, linear: Array) -> Array:
        """`linear`, with each disk laid out on its plane, where a function can be smooth through the centre."""
        flat = linear.copy() if self.disks else linear
        for radius, angle in self.disks:
            standard = linear[:, self.linear_owners == radius]
            flat[:, self.linear_owners == angle] *= np.sqrt(2) * (2 / 3 + standard / np.sqrt(18))
            flat[:, self.linear_owners == radius] = 0
        return flat


@lru_cache(maxsize=4)
def encoder_of(space: Space) -> Encoder:
    return Encoder(space)


def _skewed_moments(law: Law) -> tuple[float, float] | None:
    """The mean and standard deviation of a value that is far from linear in its basis, as a lognormal one is.

    An output often has a term in that value itself, and only a trend in it carries over to the tail.
    """
    if not (law.has_tail or isinstance(law, LogUniform)):
        return None
    basis = NORMAL if law.has_tail else law
    unit, weights = basis.quadrature(40)
    values = law.quantile(unit)
    centred = (values - weights @ values) / (scale := np.ptp(values))
    std = np.sqrt(weights @ centred**2)
    correlation = (weights * centred) @ basis.basis(unit, 1)[:, 0] / std
    return (float(weights @ values), float(std * scale)) if correlation < 0.99 else None


def _polynomials_of_logarithm(law: Law) -> Polynomials | None:
    """Physical laws are often powers of positive inputs, and so are simplest in their logarithms."""
    if not isinstance(law, PolynomialLaw) or law.levels or not law.bounded:
        return None
    lower, upper = law.quantile(np.array([0.0, 1.0]))
    if not 1.01 * lower < upper < 15 * lower:
        return None
    nodes, weights = law.measure()
    return Polynomials.under(np.log(law.quantile(law.standard_to_unit(nodes))), weights)
