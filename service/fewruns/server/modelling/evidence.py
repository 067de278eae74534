"""What a fit is given, and what a plan gives back. This module loads no numerics."""

from dataclasses import dataclass, field
from typing import Any

from fewruns.schemas.analysis import Indices
from fewruns.schemas.spec import CampaignSpec


@dataclass(frozen=True)
class RunRecord:
    id: int
    state: str
    """pending, completed or failed. A point that is planned but not handed out counts as pending."""
    inputs: dict[str, Any]
    outputs: dict[str, Any] | None


@dataclass(frozen=True)
class Evidence:
    spec: CampaignSpec
    runs: list[RunRecord]
    memory: dict[str, Any] = field(default_factory=dict)
    """Parameters from the last plan's fits, from which the next fits start."""


@dataclass(frozen=True)
class Plan:
    points: list[dict[str, Any]]
    """Fewer than were asked for only if there are no more to propose."""
    memory: dict[str, Any]
    converged: bool = False
    indices: Indices | None = None
    """The indices on which `converged` was judged, if it was."""


def lookahead(results: int) -> int:
    """How many points one plan serves, so that each comes from a model that has seen nine tenths of the results."""
    return 1 + results // 9
