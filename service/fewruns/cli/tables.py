"""Commands that read and write tables of runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from fewruns.errors import InvalidInput

if TYPE_CHECKING:
    from fewruns.client import Campaign

app = typer.Typer()


def ask_into_worksheet(campaign: Campaign, path: Path, count: int, options: dict[str, Any], as_json: bool) -> None:
    """`fewruns ask --output`. `options` are those of `Campaign.ask`. Nothing has been leased yet."""
    raise InvalidInput("worksheets are not available")
