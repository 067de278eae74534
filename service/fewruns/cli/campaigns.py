"""Commands about a campaign as a whole."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fewruns.cli.arguments import AsJson, CampaignName, open_campaign, read_method
from fewruns.cli.printing import busy, print_json, print_table
from fewruns.errors import InvalidInput

if TYPE_CHECKING:
    from fewruns.schemas.campaigns import CampaignStatus

app = typer.Typer()
_Method = Annotated[str | None, typer.Option(help="A method's name, or a JSON object with its options.")]


@app.command()
def create(spec: Annotated[Path, typer.Argument(help="A TOML or JSON file.")], as_json: AsJson = False) -> None:
    """Create a campaign, or join it if it exists with the same spec."""
    from fewruns.client import Client

    with busy("Making the initial design"):
        created = Client().create(spec).status()
    _show(created, as_json, with_inputs=True)


@app.command("list")
def list_campaigns(
    archived: Annotated[bool, typer.Option("--archived", help="List archived campaigns too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the campaigns."""
    from fewruns.client import Client

    found = Client().campaigns(archived=archived)
    if as_json:
        return print_json({"campaigns": found})
    if not found:
        return print("There are no campaigns. `fewruns create SPEC.toml` makes one.")
    rows = [(it.name, _state(it), it.counts.completed, it.counts.pending, it.counts.failed, it.budget) for it in found]
    return print_table(["name", "state", "completed", "pending", "failed", "budget"], rows)


@app.command()
def status(campaign: CampaignName, as_json: AsJson = False) -> None:
    """Show a campaign's state, counts and inputs."""
    _show(open_campaign(campaign).status(), as_json, with_inputs=True)


@app.command()
def change(
    campaign: CampaignName,
    budget: Annotated[int | None, typer.Option(help="Raising it reopens a finished campaign.")] = None,
    tolerance: Annotated[float | None, typer.Option(help="The half-width to reach; 0 removes it.")] = None,
    strategy: _Method = None,
    surrogate: _Method = None,
    level: Annotated[int | None, typer.Option(help="A higher level for a Smolyak design.")] = None,
    lease_seconds: Annotated[float | None, typer.Option(help="The lease of an ask that names none.")] = None,
    max_attempts: Annotated[int | None, typer.Option(help="Expired leases before a run fails.")] = None,
    as_json: AsJson = False,
) -> None:
    """Change a campaign's settings."""
    settings = {name: value for name, value in locals().items() if value is not None}
    del settings["campaign"], settings["as_json"]
    if not settings:
        raise InvalidInput("name a setting to change; `fewruns change --help` lists them")
    settings |= {name: read_method(settings[name]) for name in ("strategy", "surrogate") if name in settings}
    if tolerance == 0:
        settings["tolerance"] = None
    _show(open_campaign(campaign).change(**settings), as_json)


@app.command()
def pause(campaign: CampaignName, as_json: AsJson = False) -> None:
    """Hand out no more runs. Results are still taken."""
    _show(open_campaign(campaign).pause(), as_json)


@app.command()
def resume(campaign: CampaignName, as_json: AsJson = False) -> None:
    """Go on with a paused or archived campaign."""
    _show(open_campaign(campaign).change(paused=False, archived=False), as_json)


@app.command()
def delete(
    campaign: CampaignName,
    purge: Annotated[bool, typer.Option("--purge", help="Erase an archived campaign for good.")] = False,
) -> None:
    """Archive a campaign, which `resume` undoes."""
    if purge:
        open_campaign(campaign).purge()
        print(f"Erased {campaign}.")
    else:
        open_campaign(campaign).archive()
        print(f"Archived {campaign}. `fewruns resume {campaign}` restores it, and `--purge` erases it.")


def _state(status: CampaignStatus) -> str:
    return f"finished ({status.reason})" if status.state == "finished" else status.state


def _show(status: CampaignStatus, as_json: bool, *, with_inputs: bool = False) -> None:
    if as_json:
        print_json(status)
        return
    spec, counts = status.spec, status.counts
    excluded = f", {status.excluded:,} excluded" if status.excluded else ""
    goal = f", or when every interval is within ±{status.tolerance:g}" if status.tolerance else ""
    print(f"{status.name}: {_state(status)}")
    print(f"  runs     {counts.completed:,} completed, {counts.pending:,} pending, {counts.failed:,} failed{excluded}")
    print(f"  stops    after {status.budget:,} proposed runs ({status.proposed:,} so far){goal}")
    print(f"  design   {spec.initial_design.method} ({status.initial_size:,} runs), then {spec.strategy.method}")
    print(f"  outputs  {', '.join(output.name for output in spec.outputs)}, by {spec.surrogate.method}")
    if with_inputs:
        print()
        rows = [(it.name, it.distribution, *map(it.quantiles.get, ("0.05", "0.5", "0.95"))) for it in status.inputs]
        print_table(["input", "distribution", "5%", "median", "95%"], rows)
