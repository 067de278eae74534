"""Polynomial chaos: an output as a sum of products of the laws' orthonormal functions."""

from fewruns_designs.chaos.fitting import check_chaos, fit_chaos
from fewruns_designs.chaos.model import Chaos

__all__ = ["Chaos", "check_chaos", "fit_chaos"]
