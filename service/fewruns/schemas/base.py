"""What all messages share: strictness, the kinds of text, and the wording of validation errors."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    ValidationError,
    model_validator,
)
from pydantic_core import from_json

from fewruns.errors import Fault, InvalidInput, Malformed, TooLarge
from fewruns.schemas import limits


class Request(BaseModel):
    """Something that a user writes. Unknown fields are refused by name."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, data: object) -> Self:
        """Validate `data`, or raise InvalidInput in plain words."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise explain(error.errors(), data) from None


class Change(Request):
    """Some of a thing's fields. People guess their names, so a refusal lists them."""

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [name for name in data if name not in cls.model_fields]):
            advice = f"unknown field; the fields are {', '.join(cls.model_fields)}"
            raise InvalidInput.listing([Fault(advice, field=str(name)[: limits.NAME_LENGTH]) for name in unknown])
        return data


class Reply(BaseModel):
    """Something that the server answers. A client ignores fields that it does not know."""

    model_config = ConfigDict(defer_build=True)


def _one_line(text: str) -> str:
    if any(character < " " or "\x7f" <= character <= "\x9f" for character in text):
        raise ValueError("must not contain tabs, line breaks or other control characters")
    return text


def _trimmed(text: str) -> str:
    if text != text.strip():
        raise ValueError("must not start or end with a space")
    return text


Label = Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH), AfterValidator(_one_line)]
Name = Annotated[Label, AfterValidator(_trimmed)]
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=100)]
Number = Annotated[float, Field(strict=True)]
Positive = Annotated[float, Field(strict=True, gt=0)]
LeaseSeconds = Annotated[float, Field(gt=0, le=limits.LEASE_SECONDS)]
Level = StrictBool | StrictInt | Number | Name
Value = bool | int | float | str


def parse_json(body: bytes) -> Any:
    """Like `json.loads`, NaN and Infinity included, but with a limit on nesting and no broken Unicode."""
    try:
        return from_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        if "recursion limit" in str(error):
            raise TooLarge(f"the JSON is nested more than {limits.NESTING} deep") from None
        raise Malformed(f"this is not valid JSON: {error}") from None


def explain(errors: Iterable[Mapping[str, Any]], data: object) -> InvalidInput:
    """Turn pydantic's errors into faults that name the field, and the input that it belongs to."""
    faults = {_fault(error, data): error["type"].endswith("_type") for error in errors}
    # Where one member of a union has the right type, the others' complaints are noise.
    explained = {fault.field for fault, mistyped in faults.items() if not mistyped}
    return InvalidInput.listing([it for it, mistyped in faults.items() if not (mistyped and it.field in explained)])


def _fault(error: Mapping[str, Any], data: object) -> Fault:
    path, owner, steps = "", "", error["loc"]
    for position, step in enumerate(steps, 1):
        if isinstance(data, list) and isinstance(step, int) and step < len(data):
            path, data = f"{path}[{step}]", data[step]
            if isinstance(data, dict) and isinstance(data.get("name"), str):
                owner = f"{data['name'][: limits.NAME_LENGTH]!r}: "
        elif isinstance(data, dict) and step in data:
            path, data = f"{path}.{str(step)[: limits.NAME_LENGTH]}", data[step]
        elif data is None or (error["type"] == "missing" and position == len(steps)):
            path += f".{step}"
        # Any other step is the tag of a union's member, which the user never wrote.
    return Fault(owner + _wording(error), field=path.lstrip(".") or None)


def _wording(error: Mapping[str, Any]) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return "unknown field"
        case "missing":
            return "this field is required"
        case "union_tag_invalid":
            return f"{context['discriminator']} must be one of {context['expected_tags']}"
        case "union_tag_not_found":
            return f"{context['discriminator']} is required"
        case "string_pattern_mismatch":
            return "must start with a letter or digit, and hold only letters, digits, '.', '_' and '-'"
    return str(error["msg"]).removeprefix("Value error, ").replace("Input should", "should")
