"""The probability laws that an input may follow, in the user's own units."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fewruns.schemas import limits
from fewruns.schemas.base import Level, Name, Number, Positive, Request

_Whole = Annotated[int, Field(ge=-(2**53), le=2**53)]


class _Input(Request):
    name: Name

    @property
    def columns(self) -> tuple[str, ...]:
        """The names under which runs carry this input."""
        return (self.name,)


def _check_range(lower: float, upper: float) -> None:
    if lower == upper:
        raise ValueError("lower must be below upper; for a fixed value, use the distribution 'constant'")
    if lower > upper:
        raise ValueError("lower must be below upper")
    if not math.isfinite(upper - lower):
        raise ValueError("the range from lower to upper is too wide to compute with")


class _Bounded(_Input):
    lower: Number
    upper: Number

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        _check_range(self.lower, self.upper)
        return self


class Uniform(_Bounded):
    distribution: Literal["uniform"] = "uniform"


class LogUniform(_Bounded):
    """Uniform in its logarithm."""

    distribution: Literal["loguniform"] = "loguniform"
    lower: Positive


class Normal(_Input):
    """`mean` and `std` are those of the law before `lower` and `upper` truncate it."""

    distribution: Literal["normal"] = "normal"
    mean: Number
    std: Positive
    lower: Number | None = None
    upper: Number | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.lower is not None and self.upper is not None:
            _check_range(self.lower, self.upper)
        return self


class LogNormal(_Input):
    """Given by `mean` and `std` of the quantity itself, or by `mu_log` and `sigma_log` of its logarithm."""

    distribution: Literal["lognormal"] = "lognormal"
    mean: Positive | None = None
    std: Positive | None = None
    mu_log: Number | None = None
    sigma_log: Positive | None = None

    @model_validator(mode="after")
    def _one_pair(self) -> Self:
        given = {field for field in ("mean", "std", "mu_log", "sigma_log") if getattr(self, field) is not None}
        if given not in ({"mean", "std"}, {"mu_log", "sigma_log"}):
            raise ValueError("give either mean and std, or mu_log and sigma_log")
        # Beyond e^±300 the quantity's square, and so its variance, leaves the range of a float.
        if self.mu_log is not None and self.sigma_log is not None and abs(self.mu_log) + 8 * self.sigma_log > 300:
            raise ValueError(
                "mu_log and sigma_log describe the logarithm, and these values overflow; "
                "if they describe the quantity itself, give them as mean and std"
            )
        return self


class Triangular(_Bounded):
    distribution: Literal["triangular"] = "triangular"
    mode: Number

    @model_validator(mode="after")
    def _mode_inside(self) -> Self:
        if not self.lower <= self.mode <= self.upper:
            raise ValueError("mode must lie between lower and upper")
        return self


class Beta(_Bounded):
    distribution: Literal["beta"] = "beta"
    alpha: Positive
    beta: Positive


class Gamma(_Input):
    distribution: Literal["gamma"] = "gamma"
    shape: Positive
    scale: Positive


class Weibull(_Input):
    distribution: Literal["weibull"] = "weibull"
    shape: Positive
    scale: Positive


class Gumbel(_Input):
    """The law of maxima."""

    distribution: Literal["gumbel"] = "gumbel"
    mean: Number
    std: Positive


class Integer(_Input):
    """Every whole number from `lower` to `upper`, both included, is equally likely."""

    distribution: Literal["integer"] = "integer"
    lower: _Whole
    upper: _Whole

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        _check_range(self.lower, self.upper)
        return self


class Categorical(_Input):
    """Unordered levels. `weights` need not sum to 1."""

    distribution: Literal["categorical"] = "categorical"
    values: list[Level] = Field(min_length=2, max_length=limits.CATEGORIES)
    weights: list[Positive] | None = None

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        # A spreadsheet cell cannot tell 1 from "1", and Python cannot tell it from 1.0 or True.
        if len(self.values) > min(len(set(self.values)), len(set(map(str, self.values)))):
            raise ValueError("values must all differ")
        if self.weights is not None and len(self.weights) != len(self.values):
            raise ValueError("give one weight for each value")
        return self


class Constant(_Input):
    """Sent with every run, and left out of the model."""

    distribution: Literal["constant"] = "constant"
    value: Level


class Angle(_Input):
    """Uniform over a full turn, and periodic."""

    distribution: Literal["angle"] = "angle"
    unit: Literal["degrees", "radians"] = "degrees"


class Disk(_Input):
    """Uniform in area. Runs carry it under the two names of `axes`: radius and angle, or horizontal and vertical."""

    distribution: Literal["disk"] = "disk"
    radius: Positive
    axes: tuple[Name, Name]
    coordinates: Literal["polar", "cartesian"] = "polar"
    unit: Literal["degrees", "radians"] = "degrees"
    convention: Literal["math", "compass"] = "math"

    @property
    def columns(self) -> tuple[str, ...]:
        return self.axes

    @property
    def factors(self) -> tuple[str, str]:
        """The names of its radial and angular indices."""
        return self.axes if self.coordinates == "polar" else (f"{self.name}.radius", f"{self.name}.angle")


Input = Annotated[
    Uniform
    | LogUniform
    | Normal
    | LogNormal
    | Triangular
    | Beta
    | Gamma
    | Weibull
    | Gumbel
    | Integer
    | Categorical
    | Constant
    | Angle
    | Disk,
    Field(discriminator="distribution"),
]
