"""Runs as the rows of a table: the formats, the columns, and the answer to an import."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from fewruns.schemas.runs import Added
from fewruns.schemas.spec import RESERVED_PREFIX, CampaignSpec

Format = Literal["csv", "xlsx"]
DecimalMark = Literal["point", "comma"]
MEDIA_TYPES: dict[Format, str] = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
RUN, STATE, ERROR = (RESERVED_PREFIX + name for name in ("run", "state", "error"))
BENCH_SECONDS = 14 * 86_400.0  # The shortest default lease on a worksheet's runs.


class Imported(Added):
    notes: list[str] = Field(default_factory=list, description="What in a file was left out, or read loosely.")


def value_columns(spec: CampaignSpec) -> list[str]:
    return spec.columns + [column for output in spec.outputs for column in output.columns]


def flatten(spec: CampaignSpec, inputs: Mapping[str, Any], outputs: Mapping[str, Any] | None) -> list[Any]:
    """A run's stored values in the order of `value_columns`, with None for what is missing."""
    values = list(inputs.values())
    for output in spec.outputs:
        value = outputs.get(output.name) if outputs else None
        values += (value or [None] * len(output.axis)) if output.axis else [value]
    return values
