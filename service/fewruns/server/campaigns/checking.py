"""Check a run's inputs and outputs against the campaign's spec, and put them in their stored form."""

import math
from collections.abc import Mapping
from typing import Any

from fewruns.errors import Fault, InvalidInput
from fewruns.schemas import inputs as laws
from fewruns.schemas.base import Value
from fewruns.schemas.runs import Outputs
from fewruns.schemas.spec import CampaignSpec, Output

# A bound that was typed with four digits, such as 3.142 for pi, is still that bound.
_ROUNDING = 5e-4


def check_inputs(spec: CampaignSpec, given: Mapping[str, Value], known: Mapping[str, Value] = {}) -> dict[str, Value]:
    """All of a run's inputs, in the spec's order: those `given`, else those `known`, else a constant's value."""
    checked: dict[str, Value] = {}
    faults = []
    for law in spec.inputs:
        for column in law.columns:
            try:
                if column in given:
                    checked[column] = _check_input(law, column, given[column])
                elif column in known:
                    checked[column] = known[column]
                elif law.distribution == "constant":
                    checked[column] = law.value
                else:
                    raise ValueError("this input is missing")
            except ValueError as error:
                faults.append(Fault(str(error), column=column))
        if law.distribution == "disk" and law.coordinates == "cartesian" and all(axis in checked for axis in law.axes):
            distance = math.hypot(*(float(checked[axis]) for axis in law.axes))
            if distance > law.radius * (1 + _ROUNDING):
                faults.append(Fault(f"the point is outside the disk of radius {law.radius:g}", column=law.axes[0]))
    if faults or given.keys() - checked.keys():
        raise InvalidInput.listing(_unknown(given, spec.columns, "input") + faults)
    return checked


def check_outputs(spec: CampaignSpec, given: Mapping[str, Any]) -> Outputs | None:
    """Every output, with None for what is missing or not finite. None if nothing is left."""
    faults = _unknown(given, [output.name for output in spec.outputs], "output")
    checked: Outputs = {}
    for output in spec.outputs:
        try:
            checked[output.name] = _check_output(output, given.get(output.name))
        except ValueError as error:
            faults.append(Fault(str(error), column=output.name))
    if faults:
        raise InvalidInput.listing(faults)
    return checked if any(value is not None for value in checked.values()) else None


def _unknown(given: Mapping[str, Any], names: list[str], kind: str) -> list[Fault]:
    if not (strangers := given.keys() - names):
        return []
    listed = ", ".join(map(repr, names[:10])) + (", ..." if len(names) > 10 else "")
    message = f"the campaign has no such {kind}; it has {listed}"
    return [Fault(message, column=name[:200]) for name in sorted(strangers)[:20]]


def _check_output(output: Output, value: float | list[float | None] | None) -> float | list[float | None] | None:
    if not isinstance(value, list):
        if output.axis and _finite(value) is not None:
            raise ValueError(f"a series needs a list of {len(output.axis)} values")
        return _finite(value)
    if not output.axis:
        raise ValueError("this output is one number, and a list was given")
    if len(value) != len(output.axis):
        raise ValueError(f"the series has {len(output.axis)} steps, and {len(value)} values were given")
    steps = [_finite(step) for step in value]
    return steps if any(step is not None for step in steps) else None


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _check_input(law: laws.Input, column: str, value: Value) -> Value:
    # By tag, because isinstance is slow on pydantic's classes, and this runs for each cell of an import.
    if law.distribution == "categorical":
        return _level(law.values, value)
    if law.distribution == "constant":
        if isinstance(law.value, float) and math.isclose(_number(value), law.value, rel_tol=_ROUNDING):
            return law.value
        return _level([law.value], value)
    number = _number(value)
    match law.distribution:
        case "uniform" | "triangular" | "beta":
            _check_bounds(number, law.lower, law.upper, _ROUNDING * (law.upper - law.lower))
        case "loguniform":
            _check_bounds(number, law.lower, law.upper, _ROUNDING * min(law.lower, law.upper - law.lower))
        case "normal":
            lower, upper = -math.inf if law.lower is None else law.lower, math.inf if law.upper is None else law.upper
            _check_bounds(number, lower, upper, _ROUNDING * min(law.std, upper - lower))
        case "integer":
            if not (number.is_integer() and law.lower <= number <= law.upper):
                raise ValueError(f"{number:g} is not a whole number from {law.lower} to {law.upper}")
            return int(number)
        case "lognormal" | "gamma" | "weibull" if number <= 0:
            raise ValueError(f"{number:g} is outside a {law.distribution} law, whose values are positive")
        case "disk" if law.coordinates == "polar" and column == law.axes[0]:
            _check_bounds(number, 0, law.radius, 0)
    return number


def _check_bounds(number: float, lower: float, upper: float, slack: float) -> None:
    if lower <= number <= upper:
        return
    nearest = lower if number < lower else upper
    # Rounding moves a bound in proportion to its size, but a narrow range far from zero must not swallow errors.
    if abs(number - nearest) > max(slack, min(_ROUNDING * abs(nearest), 0.01 * (upper - lower))):
        raise ValueError(f"{number:.10g} is outside the declared range, {lower:.10g} to {upper:.10g}")


def _number(value: Value) -> float:
    if isinstance(value, (bool, str)) or not abs(value) <= 1e300:
        raise ValueError("this input needs a finite number")
    return float(value)


def _level(levels: list[Value], value: Value) -> Value:
    if value not in levels:
        raise ValueError(f"must be {' or '.join(map(repr, levels[:20]))}{' or ...' * (len(levels) > 20)}")
    return levels[levels.index(value)]
