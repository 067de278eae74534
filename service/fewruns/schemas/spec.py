"""What a user declares: the inputs, the outputs, the methods, and when to stop."""

from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainSerializer, ValidationInfo, field_validator, model_validator

from fewruns.schemas import limits
from fewruns.schemas.base import LeaseSeconds, Name, Number, Request, Slug
from fewruns.schemas.inputs import Constant, Disk, Input
from fewruns.schemas.methods import (
    Chaos,
    InitialDesign,
    LatinDesign,
    SmolyakDesign,
    SpectralGp,
    Strategy,
    Surrogate,
    Targeted,
)

RESERVED_PREFIX = "fewruns_"
Budget = Annotated[int, Field(ge=0, le=limits.RUNS)]
Tolerance = Annotated[float, Field(gt=0, lt=1)]
Attempts = Annotated[int, Field(ge=1, le=1000)]


class Output(Request):
    """A number, or with `axis` a series that has one value for each step."""

    name: Name
    axis: list[Number] | None = Field(None, min_length=1, max_length=limits.OUTPUT_VALUES)

    @property
    def columns(self) -> list[str]:
        """Its columns in a table. A series has one for each step, such as `temperature[10]`."""
        return [f"{self.name}[{repr(step).removesuffix('.0')}]" for step in self.axis or ()] or [self.name]

    @field_validator("axis")
    @classmethod
    def _increasing(cls, axis: list[float] | None) -> list[float] | None:
        if axis and any(before >= after for before, after in pairwise(axis)):
            raise ValueError("the steps must increase")
        return axis


_OutputOrName = Annotated[
    Output,
    BeforeValidator(lambda it: {"name": it} if isinstance(it, str) else it, json_schema_input_type=Name | Output),
    PlainSerializer(lambda it: it if it.axis else it.name, return_type=str | Output),
]


def spelled_out(choice: Any, info: ValidationInfo) -> Any:
    """Read `"sobol"` as `{"method": "sobol"}`, and `{"size": 20}` as an option of the default method."""
    if isinstance(choice, str):
        return {"method": choice}
    if isinstance(choice, dict) and "method" not in choice:
        default = CampaignSpec.model_fields[str(info.field_name)].get_default(call_default_factory=True)
        return {"method": default.method, **choice}
    return choice


class CampaignSpec(Request):
    """A campaign. Only `name`, `inputs` and `outputs` are required."""

    name: Slug
    inputs: list[Input] = Field(min_length=1, max_length=limits.INPUTS)
    outputs: list[_OutputOrName] = Field(min_length=1, max_length=limits.OUTPUTS)
    initial_design: InitialDesign = Field(default_factory=LatinDesign)
    strategy: Strategy = Field(default_factory=Targeted)
    surrogate: Surrogate = Field(default_factory=SpectralGp)
    budget: Budget | None = Field(None, description="The most runs to propose, failed ones included.")
    tolerance: Tolerance | None = Field(None, description="Finish when every interval has this half-width or less.")
    groups: dict[Name, Annotated[list[Name], Field(min_length=1, max_length=2 * limits.INPUTS)]] = Field(
        default_factory=dict, max_length=limits.GROUPS
    )
    lease_seconds: LeaseSeconds = 7 * 86_400.0
    max_attempts: Attempts = Field(5, description="A run fails once this many of its leases have expired.")
    seed: int = Field(0, ge=0, lt=2**63)

    @property
    def columns(self) -> list[str]:
        """The names in a run's `inputs`, in order: constants too, and two for each disk."""
        return [column for law in self.inputs for column in law.columns]

    _methods = field_validator("initial_design", "strategy", "surrogate", mode="before")(spelled_out)

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        values = sum(len(output.axis) if output.axis else 1 for output in self.outputs)
        if values > limits.OUTPUT_VALUES:
            raise ValueError(f"a run would have {values:,} output values, and the limit is {limits.OUTPUT_VALUES:,}")
        projects = isinstance(self.surrogate, Chaos) and self.surrogate.solver == "projection"
        if projects and not isinstance(self.initial_design, SmolyakDesign):
            raise ValueError("the solver 'projection' needs the initial design 'smolyak'")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        names = [name for law in self.inputs for name in _names_of(law)] + [output.name for output in self.outputs]
        names += [column for output in self.outputs if output.axis for column in output.columns]
        for name, count in Counter(names).items():
            if count > 1:
                raise ValueError(f"the name {name!r} is used twice; every input and output needs its own")
            if name.lower().startswith(RESERVED_PREFIX):
                raise ValueError(f"{name!r}: names that start with {RESERVED_PREFIX!r} are kept for exports' columns")
        varying = {name for law in self.inputs if not isinstance(law, Constant) for name in _names_of(law)}
        if not varying:
            raise ValueError("at least one input must vary")
        for group, members in self.groups.items():
            if unknown := [member for member in members if member not in varying]:
                raise ValueError(f"the group {group!r} lists {unknown[0]!r}, which is not an input that varies")
        return self


def _names_of(law: Input) -> list[str]:
    if isinstance(law, Disk):
        return [law.name, *law.axes, *(name for name in law.factors if name not in law.axes)]
    return [law.name]
