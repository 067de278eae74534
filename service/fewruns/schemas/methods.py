"""The methods that a campaign may choose: its initial design, its strategy and its surrogate."""

from typing import Annotated, Literal

from pydantic import Field

from fewruns.schemas import limits
from fewruns.schemas.base import Request

_Size = Annotated[int, Field(ge=1, le=limits.RUNS)]
_Degree = Annotated[int, Field(ge=1, le=100)]
SmolyakLevel = Annotated[int, Field(ge=0, le=100)]


class LatinDesign(Request):
    """A Latin hypercube; on a disk, a Latin cylinder."""

    method: Literal["lhs"] = "lhs"
    size: _Size | None = None


class SobolDesign(Request):
    """The first points of a scrambled Sobol' sequence."""

    method: Literal["sobol"] = "sobol"
    size: _Size | None = None


class OptimalDesign(Request):
    """Points that are D-, A- or E-optimal for a polynomial of the given degree."""

    method: Literal["optimal"] = "optimal"
    size: _Size | None = None
    criterion: Literal["D", "A", "E"] = "D"
    degree: _Degree | None = None


class SmolyakDesign(Request):
    """A nested sparse grid. Raising its level later reuses every run."""

    method: Literal["smolyak"] = "smolyak"
    level: SmolyakLevel


class NoDesign(Request):
    """Start from runs brought from outside."""

    method: Literal["none"] = "none"


class Targeted(Request):
    """Run where a result would narrow the indices most."""

    method: Literal["targeted"] = "targeted"


class Pdr(Request):
    """Predictive Divergence Resampling: run where resampled models disagree."""

    method: Literal["pdr"] = "pdr"
    model: Literal["chaos", "gp"] = "chaos"
    resampling: Literal["leave_one_out", "bootstrap"] = "bootstrap"
    divergence: Literal["variance", "entropy"] = "variance"
    rule: Literal["integrated", "plain"] = "integrated"


class GpVariance(Request):
    """Run where a result would most lower the Gaussian process's uncertainty."""

    method: Literal["gp_variance"] = "gp_variance"


class SpaceFilling(Request):
    """Fill the space, whatever the results."""

    method: Literal["space_filling"] = "space_filling"


class NoStrategy(Request):
    """Finish when the initial design is done."""

    method: Literal["none"] = "none"


class SpectralGp(Request):
    """A Gaussian process on the inputs' orthonormal bases."""

    method: Literal["spectral_gp"] = "spectral_gp"


class Kriging(Request):
    """A Gaussian process with a stationary kernel."""

    method: Literal["kriging"] = "kriging"


class Chaos(Request):
    """Polynomial chaos. Without `degree`, leave-one-out error chooses it; a `q_norm` below 1 thins interactions."""

    method: Literal["chaos"] = "chaos"
    solver: Literal["lars", "least_squares", "pcr", "projection", "monte_carlo", "shrinkage", "pls", "boosting"] = (
        "lars"
    )
    degree: _Degree | None = None
    q_norm: float | None = Field(None, gt=0, le=1)
    bagging: Literal["mean", "median"] | None = None


InitialDesign = Annotated[
    LatinDesign | SobolDesign | OptimalDesign | SmolyakDesign | NoDesign, Field(discriminator="method")
]
Strategy = Annotated[Targeted | Pdr | GpVariance | SpaceFilling | NoStrategy, Field(discriminator="method")]
Surrogate = Annotated[SpectralGp | Kriging | Chaos, Field(discriminator="method")]
