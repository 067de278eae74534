"""Put a run's inputs where a text has `{name}` or `{name:format}`. Any other brace stays as it is."""

import json
import re
from collections.abc import Iterable, Mapping

from fewruns.schemas.base import Value
from fewruns.workers.simulator import Job, SimulatorError

RUN_ID = "fewruns_id"


def fill(text: str, job: Job) -> str:
    """In one pass, so that a value which looks like a placeholder stays text."""
    values = {**job.inputs, RUN_ID: job.id}
    return _pattern(values).sub(lambda found: _spell(values, found), text)


def names_in(text: str, columns: Iterable[str]) -> set[str]:
    return {found[1] for found in _pattern([*columns, RUN_ID]).finditer(text)}


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # `${name}` belongs to the shell.
    return re.compile(rf"(?<!\$)\{{({choices})(?::([<>^]?[+ ]?#?\d{{0,3}}(?:\.\d{{1,2}})?[deEfFgGs]?))?\}}")


def _spell(values: Mapping[str, Value], found: re.Match[str]) -> str:
    value = values[found[1]]
    try:
        # With no format, a float has every digit.
        return format(json.dumps(value) if isinstance(value, bool) else value, found[2] or "")
    except ValueError as error:
        raise SimulatorError(f"cannot write {value!r} as {found[0]}: {error}") from None
