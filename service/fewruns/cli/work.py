"""Run a simulator until its campaign is finished."""

import typer

app = typer.Typer()
