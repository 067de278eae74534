"""Gaussian process surrogates."""

from fewruns_designs.gp.process import GaussianProcess, Memory
from fewruns_designs.gp.spectral import fit_spectral

__all__ = ["GaussianProcess", "Memory", "fit_spectral"]
