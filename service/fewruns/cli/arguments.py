"""Arguments that several commands take, and how they are read."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fewruns.errors import InvalidInput

if TYPE_CHECKING:
    from fewruns.client import Campaign
    from fewruns.schemas.spec import CampaignSpec

CampaignName = Annotated[str, typer.Argument(metavar="CAMPAIGN", help="The campaign's name.")]
RunId = Annotated[int, typer.Argument(metavar="RUN", help="The run's id.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


def open_campaign(name: str, *, patience: float | None = None) -> Campaign:
    """A handle on the campaign. No request is sent yet."""
    from fewruns.client import Campaign, Client

    return Campaign(Client(patience=patience).connection, name)


def read_outputs(campaign: Campaign, words: list[str]) -> dict[str, Any]:
    """From `y=1.5` and `series=1,2,3`, a JSON object, or the bare value of a campaign's only output."""
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        return dict(_json(words[0]))
    if len(words) == 1 and "=" not in words[0] and len(campaign.spec.outputs) == 1:
        words = [f"{campaign.spec.outputs[0].name}={words[0]}"]
    outputs: dict[str, Any] = {}
    for word in words:
        name, equals, text = word.rpartition("=")
        if not equals or name in outputs:
            raise InvalidInput(f"{word!r}: give each output once, as NAME=VALUE")
        if not text.strip():
            raise InvalidInput(f"{name!r} has no value; write nan if it is missing")
        values = [_number(name, part) for part in text.strip().strip("[]").split(",")]
        outputs[name] = values if "," in text or "[" in text else values[0]
    return outputs


def read_inputs(spec: CampaignSpec, words: list[str]) -> dict[str, Any]:
    """From words such as `x1=0.5` and `material=steel`."""
    from fewruns.schemas.inputs import Categorical, Constant

    levels = {law.name: law.values for law in spec.inputs if isinstance(law, Categorical)}
    levels |= {law.name: [law.value] for law in spec.inputs if isinstance(law, Constant)}
    inputs = {}
    for word in words:
        name = max((column for column in spec.columns if word.startswith(f"{column}=")), key=len, default=None)
        if name is None:
            raise InvalidInput(f"{word!r}: give an input as NAME=VALUE; the names are {', '.join(spec.columns)}")
        text = word[len(name) + 1 :]
        spelt = {spelling: level for level in levels.get(name, []) for spelling in (json.dumps(level), str(level))}
        if any(isinstance(level, str | bool) for level in spelt.values()):
            inputs[name] = spelt.get(text, text)
        else:
            inputs[name] = _number(name, text)  # type: ignore[assignment]
    return inputs


def read_method(text: str) -> Any:
    """A method's name, or a JSON object with its options."""
    return _json(text) if text.lstrip().startswith("{") else {"method": text}


def _json(text: str) -> Any:
    from fewruns.schemas.base import parse_json

    return parse_json(text.encode(errors="replace"))


def _number(name: str, text: str) -> float | None:
    try:
        # Fortran prints its exponents with a D.
        return None if text.strip() == "null" else float(text.lower().replace("d", "e"))
    except ValueError:
        raise InvalidInput(f"{name}: {text!r} is not a number") from None
