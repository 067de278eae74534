"""Gaussian process surrogates."""

from fewruns_designs.gp.process import GaussianModel, GaussianProcess, Memory
from fewruns_designs.gp.spectral import fit_spectral

__all__ = ["GaussianModel", "GaussianProcess", "Memory", "fit_spectral"]
