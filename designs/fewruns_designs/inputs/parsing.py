"""A space from inputs as the API spells them."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy import stats

from fewruns_designs.inputs.circular import TURNS, Angle
from fewruns_designs.inputs.continuous import Beta, LogUniform, Triangular, TruncatedNormal, Unbounded, Uniform
from fewruns_designs.inputs.discrete import Categorical, Integer
from fewruns_designs.inputs.laws import Law
from fewruns_designs.inputs.space import Space
from fewruns_designs.inputs.variables import Constant, Disk, Scalar, Variable


def normal(mean: float, std: float, **bounds: float) -> Law:
    return TruncatedNormal(mean, std, **bounds) if bounds else Unbounded(stats.norm(mean, std))


def log_moments(**fields: float) -> tuple[float, float]:
    """The mean and standard deviation of a lognormal quantity's logarithm, from either pair of fields."""
    if "mu_log" in fields:
        return fields["mu_log"], fields["sigma_log"]
    variance = math.log1p((fields["std"] / fields["mean"]) ** 2)
    return math.log(fields["mean"]) - variance / 2, math.sqrt(variance)


def lognormal(**fields: float) -> Law:
    mu, sigma = log_moments(**fields)
    return Unbounded(stats.lognorm(sigma, scale=math.exp(mu)))


def gumbel(mean: float, std: float) -> Law:
    scale = std * math.sqrt(6) / math.pi
    return Unbounded(stats.gumbel_r(mean - np.euler_gamma * scale, scale))


LAWS: dict[str, Callable[..., Law]] = {
    "uniform": Uniform,
    "loguniform": LogUniform,
    "normal": normal,
    "lognormal": lognormal,
    "triangular": Triangular,
    "beta": Beta,
    "gamma": lambda shape, scale: Unbounded(stats.gamma(shape, scale=scale)),
    "weibull": lambda shape, scale: Unbounded(stats.weibull_min(shape, scale=scale)),
    "gumbel": gumbel,
    "integer": Integer,
    "categorical": Categorical,
    "angle": lambda unit="degrees": Angle(TURNS[unit]),
}


def variable_of(name: str, distribution: str, **fields: Any) -> Variable:
    if distribution == "constant":
        return Constant(name, fields["value"])
    if distribution == "disk":
        return Disk(
            name,
            fields["radius"],
            tuple(fields["axes"]),
            cartesian=fields.get("coordinates") == "cartesian",
            turn=TURNS[fields.get("unit", "degrees")],
            compass=fields.get("convention") == "compass",
        )
    return Scalar(name, LAWS[distribution](**fields))


def space_of(inputs: Iterable[Mapping[str, Any]]) -> Space:
    """`space_of([{"name": "x", "distribution": "uniform", "lower": 0, "upper": 1}])`. The fields are trusted."""
    return Space([variable_of(**{key: value for key, value in item.items() if value is not None}) for item in inputs])
