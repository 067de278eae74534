"""One factor's kernel, centred so that its paths have zero mean under the factor's law.

Equations 8 and 9 of Padonou and Roustant, "Analyse de sensibilité en domaine circulaire":

    k*(u, v) = (k(u, v) − E k(u, V) − E k(U, v) + E k(U, V)) / (1 − E k(U, V))

The divisor gives the paths unit variance, so that a term's variance does not depend on its length scale.
"""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.kernel import Prior
from fewruns_designs.inputs import Law
from fewruns_designs.inputs.continuous import Unbounded, legendre_rule
from fewruns_designs.inputs.laws import PolynomialLaw


class Centred(ABC):
    """Its one parameter, `rate`, is an inverse length. `prior` and `slope` are in the rate's logarithm."""

    nodes: Array
    """Coordinates that, with `weights`, integrate under the law."""
    weights: Array
    prior = Prior.of(1, start=-0.3, mean=-1.2, std=1.2, bounds=(-3.5, 4))

    def coordinates(self, unit: Array) -> Array:
        return unit

    @abstractmethod
    def correlation(self, rate: float, gaps: Array) -> Array:
        """k, at differences of coordinates."""

    @abstractmethod
    def correlation_slope(self, rate: float, gaps: Array) -> Array:
        """∂k/∂log(rate)."""

    def means(self, rate: float, at: Array, slope: bool) -> Array:
        """E k(u, V) at each coordinate u, or its slope."""
        return (self.correlation_slope if slope else self.correlation)(rate, at[:, None] - self.nodes) @ self.weights

    def between(self, rate: float, a: Array, b: Array) -> Array:
        """k*, as (len(a), len(b))."""
        matrix = self._centred(self.correlation(rate, a[:, None] - b), rate, a, b, slope=False)
        matrix *= 1 / (1 - self._grand_mean(rate, slope=False))
        return matrix

    def slope(self, rate: float, a: Array, b: Array, between: Array) -> Array:
        """∂k*/∂log(rate), given k*."""
        matrix = self._centred(self.correlation_slope(rate, a[:, None] - b), rate, a, b, slope=True)
        matrix += self._grand_mean(rate, slope=True) * between
        matrix *= 1 / (1 - self._grand_mean(rate, slope=False))
        return matrix

    def diagonal(self, rate: float, a: Array) -> Array:
        grand = self._grand_mean(rate, slope=False)
        return (1 + grand - 2 * self.means(rate, a, False)) / (1 - grand)

    def _grand_mean(self, rate: float, *, slope: bool) -> float:
        return float(self.weights @ _kept_means(self, rate, self.nodes.tobytes(), slope))

    def _centred(self, matrix: Array, rate: float, a: Array, b: Array, *, slope: bool) -> Array:
        columns = _kept_means(self, rate, b.tobytes(), slope)
        matrix -= (columns if a is b else self.means(rate, a, slope))[:, None]
        matrix -= columns - self._grand_mean(rate, slope=slope)
        return matrix


@lru_cache(maxsize=1024)
def _kept_means(kernel: Centred, rate: float, coordinates: bytes, slope: bool) -> Array:
    """A matrix is built a few rows at a time, and each block needs the same columns' means."""
    return kernel.means(rate, np.frombuffer(coordinates), slope)


class Matern(Centred):
    """(1 + r + r²/3)·exp(−r), with r = rate·|Δ|, on the law's standard variable scaled to unit variance."""

    def __init__(self, law: PolynomialLaw, size: int) -> None:
        if isinstance(law, Unbounded):  # Hermite's rule spends its nodes in the far tails.
            nodes: Array = np.linspace(-6.5, 6.5, size)
            weights = np.exp(-(nodes**2) / 2)
        else:
            nodes, weights = law.measure()
            if len(nodes) > 2 * size:
                nodes, weights = law.polynomials.gauss_rule(size)
        self.law, self.nodes, self.weights = law, law.polynomials(nodes, 1)[:, 0], weights / weights.sum()

    def coordinates(self, unit: Array) -> Array:
        return self.law.basis(unit, 1)[:, 0]

    def correlation(self, rate: float, gaps: Array) -> Array:
        return _matern(rate * np.abs(gaps))

    def correlation_slope(self, rate: float, gaps: Array) -> Array:
        return _matern_slope(rate * np.abs(gaps))


class Labels(Centred):
    """1 between equal categories and 0 otherwise, whatever the rate."""

    def __init__(self, law: Law) -> None:
        self.law = law
        self.nodes, self.weights = law.quadrature(1)

    def coordinates(self, unit: Array) -> Array:
        return self.law.snap(unit)

    def correlation(self, rate: float, gaps: Array) -> Array:
        return np.asarray(gaps == 0, float)

    def correlation_slope(self, rate: float, gaps: Array) -> Array:
        return np.zeros(gaps.shape)


class Circular(Centred):
    """A kernel on angles, counted in turns. Its mean is the same from every angle (equation 9)."""

    def __init__(self, size: int) -> None:
        self.nodes, self.weights = np.arange(3 * size) / (3 * size), np.full(3 * size, 1 / (3 * size))

    def reach(self, rate: float) -> float:
        """The gap up to which the kernel is smooth, and beyond which it is zero."""
        return 0.5

    def means(self, rate: float, at: Array, slope: bool) -> Array:
        (nodes, weights), reach = legendre_rule(), self.reach(rate)
        values = (self.correlation_slope if slope else self.correlation)(rate, reach * (nodes + 1) / 2)
        return np.full(len(at), 2 * reach * (values @ weights))


class Wendland(Circular):
    """The paper's (1 + 4·t/c)·(1 − t/c)₊⁴ on the geodesic distance t, with c = π/rate."""

    prior = Prior.of(1, start=0.3, mean=0, std=1.2, bounds=(0, 3.5))

    def reach(self, rate: float) -> float:
        return 0.5 / rate

    def _ratios(self, rate: float, gaps: Array) -> Array:
        return np.asarray(np.minimum(2 * rate * np.abs(gaps - np.rint(gaps)), 1))

    def correlation(self, rate: float, gaps: Array) -> Array:
        ratios = self._ratios(rate, gaps)
        return (1 + 4 * ratios) * ((1 - ratios) ** 2) ** 2

    def correlation_slope(self, rate: float, gaps: Array) -> Array:
        ratios = self._ratios(rate, gaps)
        return -20 * (ratios * (1 - ratios)) ** 2 * (1 - ratios)


class Chordal(Circular):
    """Matérn on the chord 2·sin(t/2). It can be as wide as a cosine, which Wendland's kernel cannot."""

    prior = Prior.of(1, start=0.7, mean=0.3, std=1.4, bounds=(-3.5, 4))

    def correlation(self, rate: float, gaps: Array) -> Array:
        return _matern(2 * rate * np.abs(np.sin(np.pi * gaps)))

    def correlation_slope(self, rate: float, gaps: Array) -> Array:
        return _matern_slope(2 * rate * np.abs(np.sin(np.pi * gaps)))


CIRCULAR: dict[str, type[Circular]] = {"chordal": Chordal, "wendland": Wendland}


def centred_kernel(law: Law, circular: str, size: int) -> Centred:
    """The kernel that suits a law, integrated on about `size` nodes."""
    if law.periodic:
        return CIRCULAR[circular](size)
    return Matern(law, size) if isinstance(law, PolynomialLaw) else Labels(law)


def _matern(distance: Array) -> Array:
    matrix = distance * (1 / 3)
    matrix += 1
    matrix *= distance
    matrix += 1
    matrix *= np.exp(np.negative(distance, out=distance), out=distance)
    return matrix


def _matern_slope(distance: Array) -> Array:
    matrix = distance + 1
    matrix *= distance
    matrix *= np.negative(distance, out=distance)
    matrix *= np.exp(distance, out=distance)
    matrix *= 1 / 3
    return matrix
