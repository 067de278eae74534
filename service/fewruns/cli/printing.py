"""Tables for people, JSON for scripts. Users' text is never read as markup."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console


def console(*, stderr: bool = False) -> Console:
    from rich.console import Console

    # In a pipe, a row stays on one line however long it is.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 100_000
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def print_json(document: object) -> None:
    from pydantic_core import to_json

    print(to_json(document, indent=2, inf_nan_mode="null", ensure_ascii=True).decode())


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich.cells import cell_len

    lines = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if title:
        print(title)
    for number, line in enumerate(lines):
        text = "  ".join(it + " " * (width - cell_len(it)) for it, width in zip(line, widths, strict=True)).rstrip()
        print(f"\033[1m{text}\033[0m" if number == 0 and sys.stdout.isatty() else text)


def cell(value: object) -> str:
    match value:
        case None:
            return "-"
        case float():
            return f"{value:.6g}"
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
        case list():
            return ", ".join(map(cell, value)) if len(value) <= 4 else f"{cell(value[0])}, ..., {cell(value[-1])}"
        case dict():
            return " ".join(f"{name}={cell(it)}" for name, it in value.items())
    return "".join(character if character.isprintable() else " " for character in str(value))


@contextmanager
def busy(message: str) -> Iterator[None]:
    """A spinner with the time so far, on a terminal only."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=console(stderr=True), transient=True) as progress:
        progress.add_task(message)
        yield
