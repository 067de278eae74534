"""Write a campaign's report."""

import typer

app = typer.Typer()
