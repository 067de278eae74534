"""Commands that read and write tables of runs."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from fewruns.cli import standalone
from fewruns.cli.arguments import AsJson, CampaignName, open_campaign
from fewruns.cli.printing import busy, cell, print_json
from fewruns.cli.standalone import Decimal, Sheet

if TYPE_CHECKING:
    from fewruns.client import Campaign

app = typer.Typer()


@app.command("import")
def import_table(
    campaign: CampaignName,
    file: Annotated[Path, typer.Argument(help="A worksheet, an export, or your own CSV or xlsx table; - for stdin.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check, and list every fault.")] = False,
    replicates: Annotated[bool, typer.Option("--replicates", help="Add rows even if equal runs are stored.")] = False,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Add the results in a table, all or nothing."""
    table = sys.stdin.buffer.read() if str(file) == "-" else file
    with busy("Importing"):
        handle = open_campaign(campaign)
        done = handle.import_table(table, dry_run=dry_run, replicates=replicates, decimal=decimal, sheet=sheet)
    if as_json:
        return print_json(done)
    counts = f"{done.completed:,} completed, {done.added:,} added, {done.skipped:,} skipped"
    failed = f"; {done.failed:,} of the results failed" if done.failed else ""
    print(f"Dry run, nothing stored: {counts}{failed}." if dry_run else f"Runs: {counts}{failed}.")
    for note in done.notes:
        print(cell(note))
    return None


@app.command()
def export(
    campaign: CampaignName,
    file: Annotated[Path | None, typer.Argument(help="A .csv or .xlsx file. Without it, standard output.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The same as FILE.")] = None,
    format: Annotated[Literal["csv", "xlsx"], typer.Option(help="For standard output.")] = "csv",
) -> None:
    """Write all of a campaign's runs as a table."""
    if not (path := file or output) or str(path) == "-":
        sys.stdout.buffer.write(open_campaign(campaign).table(format))
        return
    with busy("Exporting"):
        open_campaign(campaign).export(path)
    print(f"Wrote {path}.")


app.command()(standalone.analyze)
app.command()(standalone.init)


def ask_into_worksheet(campaign: Campaign, path: Path, count: int, options: dict[str, Any], as_json: bool) -> None:
    """`fewruns ask --output`. `options` are those of `Campaign.ask`."""
    with busy("Choosing points"):
        batch = campaign.worksheet(path, count, **options)
    if as_json:
        print_json(batch.offer)
    elif batch:
        print(
            f"Wrote {len(batch):,} run{'s' * (len(batch) > 1)} to {path}, yours until {cell(batch[0].lease_expires)}."
        )
        print(f"Fill in any of the rows, then: fewruns import {campaign.name} {shlex.quote(str(path))}")
    else:
        why = f"finished ({batch.reason})" if batch.reason else f"{batch.state}; ask again in {batch.retry_after} s"
        print(f"No runs, and no file: {campaign.name} is {why}.")
