"""The output warp. Many physical models are nearly additive in some power, or the logarithm, of their output."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fewruns_designs.arrays import Array

REACH = 0.5
"""How far beyond the results a latent value may go, as a share of their range."""


@dataclass(frozen=True)
class Warp:
    """Box and Cox's z = (t^p − 1)/p of t = (y − origin)/scale, standardised. `bend` 0 is no warp."""

    origin: float
    scale: float
    power: float
    centre: float
    spread: float
    lowest: float
    highest: float

    @classmethod
    def of(cls, values: Array, bend: float) -> "Warp":
        low, high = float(values.min()), float(values.max())
        width = (high - low) or 1.0
        # An output of one sign is measured from its own zero, unless that is too far off to matter or too near for powers.
        if 1e-9 * width < low < 10 * width:
            origin, sign = 0.0, 1
        elif 1e-9 * width < -high < 10 * width:
            origin, sign = 0.0, -1
        else:
            origin, sign = (low - width, 1) if np.mean(values) >= np.median(values) else (high + width, -1)
        scale = sign * float(np.exp(np.mean(np.log(np.abs(values - origin)))))
        ratios = (values - origin) / scale
        power = 1 - bend * max(1.0, 0.25 / max(float(np.log(ratios).std()), 1e-3))
        raw = special.boxcox(ratios, power)
        margin = REACH * float(np.ptp(raw))
        lowest, highest = float(raw.min()) - margin, float(raw.max()) + margin
        # Keep clear of the pole of a negative power, and of the origin.
        highest = min(highest, float(special.boxcox(ratios.max() * 10, power)))
        lowest = max(lowest, float(special.boxcox(ratios.min() / 1e3, power)))
        if power == 1:
            lowest, highest = -np.inf, np.inf
        return cls(origin, scale, power, float(raw.mean()), float(raw.std()) or 1.0, lowest, highest)

    def __call__(self, values: Array) -> Array:
        return np.asarray((special.boxcox((values - self.origin) / self.scale, self.power) - self.centre) / self.spread)

    def _ratios(self, latent: Array) -> Array:
        raw = np.clip(self.centre + self.spread * latent, self.lowest, self.highest)
        if self.power == 1:
            return 1 + raw
        return np.asarray(np.exp(np.log1p(self.power * raw) / self.power if self.power else raw))

    def inverse(self, latent: Array) -> Array:
        return self.origin + self.scale * self._ratios(latent)

    def slope(self, latent: Array) -> Array:
        """dy/dz."""
        return np.asarray(self.scale * self.spread * self._ratios(latent) ** (1 - self.power))
