"""Kriging with centred kernels, whose mean splits into main effects and pairs in closed form.

The model and the equations are those of Padonou and Roustant, "Analyse de sensibilité en domaine circulaire".
"""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import cast

import numpy as np

from fewruns_designs.arrays import Array
from fewruns_designs.gp.centred import CIRCULAR
from fewruns_designs.gp.centred_sum import CentredSum
from fewruns_designs.gp.disk_centre import PinnedSum
from fewruns_designs.gp.kernel import Kernel
from fewruns_designs.gp.likelihood import Likelihood, Trial
from fewruns_designs.gp.process import GaussianProcess, Memory
from fewruns_designs.inputs import Space
from fewruns_designs.shares import Decomposition, Shares
from fewruns_designs.surrogate import Misfit, Subsets

FINE, COARSE = 160, 40
"""Nodes of each factor's quadrature. The coarse rule serves while learning, and with many factors."""
MANY_FACTORS = 30
IDLE_VARIANCE = 0.005
"""Of many factors, the idle ones are counted as noise. Together they hold at most this share of the variance."""
FRESH_START = 150
"""Up to this many runs, the likelihood's best peak may still move, so a remembered one is not enough."""


class Kriging(GaussianProcess):
    @property
    def term(self) -> PinnedSum:
        return cast(PinnedSum, self.posterior.kernel.terms[0])

    def averaged(self, kept: Sequence[int]) -> "Kriging":
        """The process averaged over all factors but these. Equation 6's terms are differences of such means."""
        model = copy.copy(self)
        model.posterior = replace(
            self.posterior, kernel=replace(self.posterior.kernel, terms=[self.term.averaged(kept)])
        )
        vars(model).pop("variances", None)
        return model

    @cached_property
    def variances(self) -> Array:
        """Equation 7's partial variances, as (factors, factors): main effects on the diagonal, pairs beside it."""
        posterior, variances = self.posterior, np.zeros((self.space.dimension,) * 2)
        centres = posterior.kernel.encode(posterior.centres)
        for i, j, effect in self.term.effects(posterior.kernel.theta, centres, posterior.weights):
            variances[i, j] = variances[j, i] = np.vdot(effect, effect)
        return variances * self.warp.slope(self.latent[:1]) ** 2

    @property
    def misfit(self) -> Misfit:
        """Nothing is sampled."""
        return Misfit(self.error_variance, self.noise_variance, len(self.values), leverage=self._typical.leverage)

    def decompose(self, groups: Subsets = ()) -> Decomposition:
        variance = float(np.triu(self.variances).sum())
        shares = self.variances / max(variance, 1e-300)
        first, total = shares.diagonal(), shares.sum(axis=1)
        pairs = shares - np.diag(first)
        members = [list(group) for group in groups]
        within = np.array([pairs[np.ix_(group, group)].sum() / 2 for group in members])
        group_first, group_total = (np.array([part[group].sum() for group in members]) for part in (first, total))
        mean = float(self.averaged([]).mean(self.points[:1])[0])
        return Decomposition(
            mean, variance, Shares(first, total, pairs, group_first + within, group_total - within).consistent()
        )


def fit_kriging(space: Space, points: Array, values: Array, *, memory: Memory | None = None) -> Kriging:
    """If there are angles, each family of circular kernels is fitted, and the likelier is kept."""
    families = list(CIRCULAR)[: None if any(law.periodic for law in space.laws) else 1]
    many = space.dimension > MANY_FACTORS
    # Runs are drawn by rank of value, so that the choice depends neither on their order nor on where 0° is.
    subset = values.argsort(kind="stable")[np.random.default_rng(0).permutation(len(values))[: 400 if many else 300]]
    fits = {
        family: _learned(_term(space, family, COARSE), points[subset], values[subset], (memory or {}).get(family))
        for family in families
    }
    family = min(fits, key=lambda name: fits[name].cost)
    term = _term(space, family, COARSE if many else FINE)
    kernel, noise = Kernel(term.plain.encode, [term], fits[family].kernel.theta), fits[family].noise
    if many:  # Most are usually idle, yet each would cost as much as an active one in every prediction.
        active = term.plain.active(kernel.theta[: term.size], IDLE_VARIANCE / space.dimension)
        whole, kernel = kernel, replace(kernel, terms=[term.averaged(active)])
        noise += max(float(np.mean(whole.diagonal(points[subset]) - kernel.diagonal(points[subset]))), 0)
    learned = {name: fit.theta.tolist() for name, fit in fits.items()}
    return Kriging(space, points, values, kernel, noise, 0.0, learned, fits[family].freedom)


@lru_cache(maxsize=16)
def _term(space: Space, circular: str, nodes: int) -> PinnedSum:
    return PinnedSum(CentredSum(space, circular, nodes))


def _learned(term: PinnedSum, points: Array, values: Array, remembered: list[float] | None) -> Trial:
    likelihood = Likelihood(term.plain.encode, [term], points, values, warped=False)
    starts = [np.array(remembered)] if remembered and len(remembered) == len(likelihood.prior.start) else []
    if not starts or len(values) <= FRESH_START:
        starts.append(likelihood.prior.start)
    return min((likelihood.maximise(start) for start in starts), key=lambda trial: trial.cost)
