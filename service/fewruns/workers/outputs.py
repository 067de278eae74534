"""Turn the values that a simulator gives into a campaign's outputs."""

import math
import re
import reprlib
from typing import Any

from fewruns.schemas.runs import Outputs
from fewruns.workers.simulator import RunFailed, Shape

# Fortran writes an exponent with a D, and drops the letter from one of three digits: 1.0D+03, 1.0-100.
_NUMBER = re.compile(r"([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[edq]([+-]?\d+)|([+-]\d{3}))?", re.I)
_NO_NUMBER = re.compile(r"[+-]?(?:nan(?:\(\w*\))?|inf|infinity|null|none|na)", re.I)


def read_number(word: str) -> float | None:
    """The number that `word` spells, in C's way or Fortran's. None if it spells none."""
    if _NO_NUMBER.fullmatch(word):
        return math.nan
    found = _NUMBER.fullmatch(word)
    if not found or (found[3] and "." not in word):
        return None
    return float(f"{found[1]}e{found[2] or found[3] or 0}")


def collect(given: Any, shape: Shape) -> Outputs:
    """From a mapping by name, a sequence in the campaign's order, or the bare value of the only output.

    Other names are ignored. An output that is absent or unusable is None, unless they all are.
    """
    if not hasattr(given, "keys"):
        values = [given] if len(shape) == 1 else _plain(given)
        if not isinstance(values, list) or len(values) != len(shape):
            raise RunFailed(f"expected the outputs {listed(shape)} by name, and got {reprlib.repr(given)}")
        given = dict(zip(shape, values, strict=True))
    outputs: Outputs = dict.fromkeys(shape)
    faults = []
    for name, steps in shape.items():
        try:
            if name not in given:
                raise ValueError(f"is not among {listed(given.keys())}")
            outputs[name] = _series(given[name], steps) if steps else _scalar(given[name])
        except ValueError as fault:
            faults.append(f"{name} {fault}")
    if len(faults) == len(shape):
        raise RunFailed("; ".join(faults))
    return outputs


def listed(names: Any) -> str:
    return reprlib.repr([*names]).strip("[]") or "none"


def _scalar(value: Any) -> float:
    values = _numbers(value)
    if len(values) != 1:
        raise ValueError(f"should be one number, and has {len(values)} values")
    if values[0] is None:
        raise ValueError(f"is {reprlib.repr(value)}, not a finite number")
    return values[0]


def _series(value: Any, steps: int) -> list[float | None]:
    values = _numbers(value)
    if len(values) != steps:
        raise ValueError(f"should have {steps} values, and has {len(values)}")
    if all(step is None for step in values):
        raise ValueError("has no finite value")
    return values


def _numbers(value: Any) -> list[float | None]:
    values = _plain(value)
    return [_finite(_plain(it)) for it in (values if isinstance(values, list) else [values])]


def _finite(value: Any) -> float | None:
    try:
        number = read_number(value.strip()) if isinstance(value, str) else float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if number is not None and math.isfinite(number) else None


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's, and a tuple as a list."""
    return value.tolist() if hasattr(value, "tolist") else list(value) if isinstance(value, tuple) else value
