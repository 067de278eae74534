"""The kernel of main effects and pairs, given that the response does not depend on the angle at a disk's centre.

A polar process may tend to another value from each direction, which few physical responses do. Its angular terms are
k_θ·h(ρ, ρ'), with h = σ_θ + σ_ρθ·k_ρ. Observing that they vanish at ρ = 0 takes k_θ·q(ρ)·q(ρ') from the kernel, where

    q(ρ) = h(ρ, 0) / √(h(0, 0)·(1 + slack))

Each disk's slack is learned: at zero the surface is continuous, and at infinity this is the paper's kernel unchanged.
"""

import copy
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.centred_sum import CentredSum, Sites
from fewruns_designs.gp.kernel import Backward, Prior, Term
from fewruns_designs.surrogate import Subsets


class Pin(NamedTuple):
    """One disk's columns and parameters."""

    radius: int
    angle: int
    radial_rate: float
    angular_rate: float
    main: float
    pair: float
    slack: float
    scale: float
    """1/(h(0, 0)·(1 + slack))"""


class PinnedSum(Term[Sites]):
    """Its parameters are those of `plain`, then each disk's log slack."""

    def __init__(self, plain: CentredSum) -> None:
        self.plain, self.size = plain, len(plain.prior.start)
        self.prior = Prior.joined(
            plain.prior, Prior.of(len(plain.radius_of), start=-2, mean=-5, std=4, bounds=(-20, 6))
        )

    def averaged(self, kept: Sequence[int]) -> "PinnedSum":
        """The covariance of the mean over all other factors, on the left, with the whole process, on the right."""
        term = copy.copy(self)
        term.plain = self.plain.averaged(kept)
        return term

    def _pins(self, theta: Array) -> Iterator[Pin]:
        for (angle, radius), slack in zip(self.plain.radius_of.items(), np.exp(theta[self.size :]), strict=True):
            if angle in self.plain.kept:
                rates, mains, pairs = self.plain.unpack(theta[: self.size], [radius, angle])
                origin = self.plain.origin(radius)
                whole = mains[1] + pairs[0, 1] * self.plain.factor(radius, rates[0], origin, origin)[0, 0]
                yield Pin(radius, angle, rates[0], rates[1], mains[1], pairs[0, 1], slack, 1 / (whole * (1 + slack)))

    def _radial(self, pin: Pin, a: Sites) -> Array:
        """k_ρ(ρ, 0)."""
        return self.plain.factor(pin.radius, pin.radial_rate, self.plain.origin(pin.radius), a).ravel()

    def _q(self, pin: Pin, a: Sites, *, left: bool = False) -> Array:
        varies = not left or pin.radius in self.plain.kept
        return np.asarray(np.sqrt(pin.scale) * (pin.main + varies * pin.pair * self._radial(pin, a)))

    def _taken(self, pin: Pin, a: Sites, b: Sites) -> Array:
        angular = self.plain.factor(pin.angle, pin.angular_rate, a, b)
        return self._q(pin, a, left=True)[:, None] * angular * self._q(pin, b)

    def between(self, theta: Array, a: Sites, b: Sites) -> Array:
        return self.plain.between(theta[: self.size], a, b) - sum(self._taken(pin, a, b) for pin in self._pins(theta))

    def diagonal(self, theta: Array, a: Sites) -> Array:
        variance = self.plain.diagonal(theta[: self.size], a)
        for pin in self._pins(theta):
            variance -= self.plain.factor_diagonal(pin.angle, pin.angular_rate, a) * self._q(pin, a, left=True) ** 2
        return variance

    def gram(self, theta: Array, a: Sites) -> tuple[Array, Backward]:
        matrix, plain_backward = self.plain.gram(theta[: self.size], a)
        pins = list(self._pins(theta))

        def backward(w: Array, alpha: Array) -> tuple[Array, Array]:
            sums = np.zeros((2, len(alpha), len(theta)))
            for slot, pin in enumerate(pins, self.size):
                q, slopes = self._q(pin, a)[:, None], self._q_slopes(pin, slot, a)
                angular = self.plain.factor(pin.angle, pin.angular_rate, a, a)
                turned = self.plain.factor(pin.angle, pin.angular_rate, a, a, angular)
                for rows, weights in zip(sums, (w, alpha), strict=True):
                    rows -= slopes * ((angular * weights) @ q) + q * ((angular * weights) @ slopes)
                    rows[:, [pin.angle]] -= q * ((turned * weights) @ q)
            traces, moves = plain_backward(w, alpha)
            sums[0, 0, : self.size] += traces
            sums[1, :, : self.size] += moves
            return sums[0].sum(axis=0), sums[1]

        return matrix - sum(self._taken(pin, a, a) for pin in pins), backward

    def _q_slopes(self, pin: Pin, slot: int, a: Sites) -> Array:
        """∂q/∂θ, as (runs, parameters)."""
        origin = self.plain.origin(pin.radius)
        sites = Sites(np.vstack([origin.coordinates, a.coordinates]))
        radial = self._radial(pin, sites)
        by_log = np.zeros((len(radial), len(self.prior.start)))
        by_log[:, : self.size] = np.outer(pin.pair * radial, self.plain.pair_powers(pin.radius, pin.angle))
        by_log[:, pin.radius] = pin.pair * self.plain.factor(pin.radius, pin.radial_rate, origin, sites, radial)[0]
        by_log[:, self.plain.dimension + pin.angle] += pin.main
        h = pin.main + pin.pair * radial
        slopes = by_log[1:] - np.outer(h[1:], by_log[0]) / (2 * h[0])
        slopes[:, slot] = -h[1:] * pin.slack / (2 + 2 * pin.slack)
        return np.asarray(np.sqrt(pin.scale) * slopes)

    def swapped(
        self, theta: Array, base: Sites, other: Sites, subsets: Subsets, centres: Sites, weights: Array
    ) -> Array:
        values = self.plain.swapped(theta[: self.size], base, other, subsets, centres, weights)
        for pin in self._pins(theta):
            touched = [frozenset(subset) & {pin.radius, pin.angle} for subset in subsets]
            taken = {part: self._taken(pin, base.mixed(other, part), centres) @ weights for part in set(touched)}
            values -= np.array([taken[part] for part in touched])
        return values

    def effects(self, theta: Array, centres: Sites, weights: Array) -> Iterator[tuple[int, int, Array]]:
        """As `CentredSum.effects`. A pin takes from the angle's effect, and from its pair with the radius."""
        plain, taken = self.plain, {}
        for pin in self._pins(theta):
            angular = plain.root(pin.angle, pin.angular_rate, centres) @ (weights * self._q(pin, centres))
            angular *= np.sqrt(pin.scale)
            taken[pin.angle, pin.angle] = pin.main * angular
            taken[pin.radius, pin.angle] = (
                pin.pair * plain.root(pin.radius, pin.radial_rate, plain.origin(pin.radius)) * angular
            )
        for i, j, effect in plain.effects(theta[: self.size], centres, weights):
            yield i, j, effect - taken.get((i, j), 0)
