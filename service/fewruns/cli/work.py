"""Run a simulator until its campaign is finished."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fewruns.cli.arguments import AsJson, CampaignName, open_campaign
from fewruns.cli.printing import busy, print_json
from fewruns.errors import InvalidInput

if TYPE_CHECKING:
    from fewruns.client import Campaign

app = typer.Typer()


def _option(metavar: str, text: str, **rules: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, **rules)


@app.command()
def work(
    campaign: CampaignName,
    command: Annotated[
        list[str] | None, typer.Argument(metavar="-- COMMAND", help="A program, with {name} for each input.")
    ] = None,
    jobs: Annotated[int | None, _option("N", "Runs at a time: 1, or with --dask one for each thread.", min=1)] = None,
    template: Annotated[list[Path] | None, _option("FILE", "Copied for each run, with placeholders filled.")] = None,
    copy: Annotated[list[Path] | None, _option("PATH", "A file or folder, copied for each run as it is.")] = None,
    output_file: Annotated[
        str | None, _option("NAME", "Read outputs from this file, not from what is printed.")
    ] = None,
    timeout: Annotated[float | None, _option("SECONDS", "Fail a run that takes longer.", min=0.001)] = None,
    function: Annotated[str | None, _option("MODULE:NAME", "A Python function, in place of a command.")] = None,
    umbridge: Annotated[str | None, _option("URL", "A UM-Bridge server, in place of a command.")] = None,
    model: Annotated[str | None, _option("NAME", "Which of the UM-Bridge server's models.")] = None,
    config: Annotated[str | None, _option("JSON", "The UM-Bridge model's config.")] = None,
    dask: Annotated[str | None, _option("SCHEDULER", "Do the runs on Dask: an address or a scheduler file.")] = None,
    directory: Annotated[Path, _option("PATH", "Where the runs' directories go.")] = Path("fewruns-runs"),
    clean: Annotated[bool, typer.Option("--clean", help="Erase the directories of runs that worked.")] = False,
    max_runs: Annotated[int | None, _option("N", "Stop after this many runs.", min=1)] = None,
    give_up_after: Annotated[int, _option("N", "Stop if this many runs fail before any works.", min=1)] = 5,
    lease_seconds: Annotated[float | None, _option("SECONDS", "Until a silent worker's run is offered again.")] = None,
    patience: Annotated[float | None, _option("SECONDS", "How long to wait for a server that is down.", min=0)] = None,
    send: Annotated[
        bool, typer.Option("--send", help="Only deliver results that an earlier worker could not.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run a simulator until the campaign is finished.

    Each run has a directory of its own, with its inputs in inputs.json. The program prints its outputs as JSON, as
    `name = value` lines, or as a lone number. For example:

    \b
      fewruns work beam --jobs 4 -- ./simulate {length} {load}
      fewruns work filter --template filter.cir -- ngspice -b filter.cir
      fewruns work beam --function model:deflection
    """
    from fewruns import workers
    from fewruns.cli.progress import showing_progress
    from fewruns.schemas.base import parse_json
    from fewruns.workers.loop import Limits
    from fewruns.workers.loop import work as run_loop
    from fewruns.workers.simulator import Simulator

    if sum(map(bool, (command, function, umbridge, send))) != 1:
        raise InvalidInput("give one simulator: a command after --, or --function, or --umbridge")
    for options, given, applies in (
        ("--output-file is for a command", output_file, command),
        ("--template, --copy and --clean are for a command or a function", template or copy or clean, not umbridge),
        ("--model and --config are for --umbridge", model or config, umbridge),
    ):
        if given and not applies:
            raise InvalidInput(options)
    handle = open_campaign(campaign, patience=patience)
    if send:
        return _send(handle, as_json)

    simulator: Simulator
    directories = workers.Directories(directory, templates=template or (), copies=copy or (), clean=clean)
    if command:
        simulator = workers.Command(command, output_file=output_file, timeout=timeout, directories=directories)
    elif function:
        simulator = workers.ImportedFunction(function, timeout=timeout, directories=directories)
    else:
        if not isinstance(settings := parse_json((config or "{}").encode(errors="replace")), dict):
            raise InvalidInput('--config needs a JSON object, such as {"level": 2}')
        simulator = workers.UmBridge(str(umbridge), model, config=settings, timeout=timeout)
    limits = Limits(jobs, max_runs, give_up_after)
    with showing_progress(handle, f"Running {simulator}" + ("" if umbridge else f" in {directory / campaign}")) as show:
        run_loop(handle, simulator, limits, executor=dask, lease_seconds=lease_seconds, on_result=show)
    return _conclude(handle, as_json)


def _send(campaign: Campaign, as_json: bool) -> None:
    from fewruns.workers.spool import Spool

    spool = Spool(campaign, campaign.status().uid)
    sent, left = spool.flush(), len(spool.waiting())
    print_json({"sent": sent, "left": left}) if as_json else print(f"Results sent: {sent}. Left in the spool: {left}.")
    raise typer.Exit(bool(left))


def _conclude(campaign: Campaign, as_json: bool) -> None:
    from fewruns.cli.progress import summary

    status = campaign.status()
    with busy("Fitting"):
        indices = campaign.indices() if status.state == "finished" else None
    if as_json:
        print_json({"state": status.state, "reason": status.reason, "counts": status.counts, "indices": indices})
    else:
        print(summary(status) + (f"\n\n{indices}" if indices else ""))
