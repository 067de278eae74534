"""The output warp. Many physical models are nearly additive in some power, or the logarithm, of their output."""

from dataclasses import dataclass

import numpy as np
from scipy.special import exprel

from fewruns_designs.arrays import Array

REACH = 0.5
"""How far beyond the results a latent value follows the warp, as a share of their range. Then its tangent."""


class Powers:
    """Box and Cox's z = (t^p − 1)/p of t = (y − origin)/scale, for one set of results and any bend. Bend 0 is p = 1."""

    def __init__(self, values: Array) -> None:
        low, high = float(values.min()), float(values.max())
        width = (high - low) or abs(high) or 1.0
        # An output of one sign is measured from its own zero, unless that is too far to matter or too near for powers.
        if 1e-9 * width < max(low, -high) < 10 * width:
            self.origin = 0.0
        else:
            # Otherwise from beyond its crowded end, and the nearer the more crowded that is.
            middle = float(np.median(values))
            gap = max(2 * min(middle - low, high - middle), width / 30)
            self.origin = low - gap if middle - low <= high - middle else high + gap
        logs = np.log(np.abs(values - self.origin))
        self.scale = float(np.sign(low - self.origin) * np.exp(logs.mean()))
        self.logs: Array = logs - logs.mean()
        # Results that vary little about their origin need a larger power for the same curvature.
        self.leverage = max(1.0, 0.25 / max(float(logs.std()), 1e-3))
        self.unit = float(np.log(abs(self.scale) / (values.std() or abs(self.scale))))

    def _raw(self, logs: Array, bend: float) -> Array:
        return np.asarray(logs * exprel((1 - bend * self.leverage) * logs))

    def latent(self, bend: float) -> tuple[Array, float]:
        """The standardised z, and Σ log dy/dz with y standardised too: what the change of variable adds to a cost."""
        raw = self._raw(self.logs, bend)
        raw -= raw.sum() / len(raw)
        spread = np.sqrt(raw @ raw / len(raw)) or 1.0
        return raw / spread, float(len(raw) * (np.log(spread) + self.unit))

    def warp(self, bend: float) -> "Warp":
        raw = self._raw(self.logs, bend)
        # Keep clear of the origin, where a power above 1 has no tangent, and of the pole of a negative power.
        power = 1 - bend * self.leverage
        ends = self.logs.min() - 7 / (1 + 4 * max(power - 1, 0)), self.logs.max() + 2.3 / (1 + 4 * max(-power, 0))
        floor, ceiling = self._raw(np.array(ends), bend)
        margin = REACH * np.ptp(raw)
        limits = max(floor, raw.min() - margin), min(ceiling, raw.max() + margin)
        return Warp(self.origin, self.scale, power, raw.mean(), raw.std() or 1.0, limits)


@dataclass(frozen=True)
class Warp:
    origin: float
    scale: float
    power: float
    centre: float
    spread: float
    limits: tuple[float, float]

    def _ratios(self, raw: Array) -> Array:
        return np.asarray(np.exp(np.log1p(np.maximum(self.power * raw, 1e-16 - 1)) / self.power if self.power else raw))

    def inverse(self, latent: Array) -> Array:
        raw = self.centre + self.spread * latent
        if self.power == 1:
            return np.asarray(self.origin + self.scale * (1 + raw))
        held = np.clip(raw, *self.limits)
        ratios, beyond = self._ratios(held), raw != held
        ratios[beyond] += (raw[beyond] - held[beyond]) * ratios[beyond] ** (1 - self.power)
        return np.asarray(self.origin + self.scale * ratios)

    def doubt(self, latent: Array) -> Array:
        """How far the warp would have left its tangent, to second order. No result tells which of the two is right."""
        raw = self.centre + self.spread * latent
        held = np.clip(raw, *self.limits)
        ratios = self._ratios(held)
        bent = abs(1 - self.power) * ratios ** (1 - 2 * self.power) * (raw - held) ** 2 / 2
        # Near the origin a root's curvature has no bound, yet the output has almost no way left to go.
        return np.asarray(abs(self.scale) * np.minimum(bent, np.where(raw > held, np.inf, ratios)))

    def slope(self, latent: Array) -> Array:
        """dy/dz."""
        held = np.clip(self.centre + self.spread * latent, *self.limits)
        return np.asarray(self.scale * self.spread * self._ratios(held) ** (1 - self.power))
