"""What a campaign's results say. Each method waits for a fit that covers every result so far."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from fewruns.client.handle import CampaignHandle
from fewruns.schemas import analysis


class Analyses(CampaignHandle):
    def indices(self, *, wait: float | None = None) -> analysis.Indices:
        """Sobol indices with 95% intervals. After `wait` seconds, the last known ones come back, marked `stale`."""
        return self._fetch(analysis.Indices, "GET", "/indices", params={"wait": wait})

    def effects(self) -> analysis.Effects:
        """Main-effect curves and pair surfaces."""
        return self._fetch(analysis.Effects, "GET", "/effects")

    def history(self) -> analysis.History:
        """The indices against the number of runs."""
        return self._fetch(analysis.History, "GET", "/history")

    def distribution(self, threshold: float | None = None) -> analysis.Distribution:
        """Each output's quantiles and histogram, and the probability that it passes `threshold`."""
        return self._fetch(analysis.Distribution, "GET", "/distribution", params={"threshold": threshold})

    def disk(self, name: str) -> analysis.DiskView:
        """The polar and Cartesian decompositions over a disk input, and its Shapley values."""
        return self._fetch(analysis.DiskView, "GET", f"/disks/{quote(name, safe='')}")

    def coefficients(self) -> analysis.Coefficients:
        """The terms of a polynomial chaos surrogate."""
        return self._fetch(analysis.Coefficients, "GET", "/coefficients")

    def validation(self) -> analysis.Validation:
        """Leave-one-out predictions beside the results."""
        return self._fetch(analysis.Validation, "GET", "/validation")

    def predict(self, points: Iterable[Mapping[str, Any]]) -> analysis.Predictions:
        """The surrogate's mean and standard deviation at each point."""
        return self._fetch(analysis.Predictions, "POST", "/predict", json={"points": [dict(it) for it in points]})
