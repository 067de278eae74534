"""Write a campaign's report, or one of its figures."""

from pathlib import Path
from typing import Annotated

import typer

from fewruns.cli.arguments import CampaignName, open_campaign
from fewruns.cli.printing import busy

app = typer.Typer()
_FIGURES = (
    "indices, convergence, effects, pairs, validation, distribution, design, series, disk, disk-polar or disk-cartesian"
)


@app.command()
def report(
    campaign: CampaignName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="CAMPAIGN-report.html by default.")
    ] = None,
    figure: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Only this figure, as FILE.svg or FILE.png: {_FIGURES}.")
    ] = None,
    of: Annotated[str | None, typer.Option(metavar="NAME", help="Only this one of the campaign's outputs.")] = None,
) -> None:
    """Save one self-contained HTML file with the figures, the tables and the method."""
    handle, suffix = open_campaign(campaign), output.suffix.lower() if output else ""
    with busy("Drawing"):
        if figure or suffix in (".svg", ".png"):
            document = handle.figure(figure or "indices", output=of, format="png" if suffix == ".png" else "svg")
        else:
            document = handle.report(output=of)
    saved = document.save(output or f"{campaign}-{figure or 'report'}.{document.format}")
    print(f"Saved the {document.name} as {saved}.")
