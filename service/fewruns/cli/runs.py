"""Commands about single runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fewruns.cli import tables
from fewruns.cli.arguments import AsJson, CampaignName, RunId, open_campaign, read_inputs, read_outputs
from fewruns.cli.printing import busy, cell, print_json, print_table
from fewruns.errors import InvalidInput

if TYPE_CHECKING:
    from fewruns.schemas.runs import RunDetail

app = typer.Typer()
_Outputs = Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="A series is NAME=1,2,3.")]
_Inputs = Annotated[list[str] | None, typer.Option("--input", metavar="NAME=VALUE", help="A setting really used.")]
_NEGATIVE_NUMBERS = {"ignore_unknown_options": True}


@app.command()
def ask(
    campaign: CampaignName,
    count: Annotated[int, typer.Option(help="How many runs.")] = 1,
    output: Annotated[Path | None, typer.Option(help="Write a worksheet to fill in: .xlsx or .csv.")] = None,
    worker: Annotated[str | None, typer.Option(help="A label for whoever does the runs.")] = None,
    resume: Annotated[str | None, typer.Option(help="A key of your own; its unfinished runs come back.")] = None,
    lease_seconds: Annotated[float | None, typer.Option(help="Until the runs are offered to others.")] = None,
    wait: Annotated[float, typer.Option(help="Seconds to wait while points are planned.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Get the next runs to do."""
    options: dict[str, Any] = {"worker": worker, "resume": resume, "lease_seconds": lease_seconds, "wait": wait}
    if output:
        return tables.ask_into_worksheet(open_campaign(campaign), output, count, options, as_json)
    with busy("Choosing points"):
        batch = open_campaign(campaign).ask(count, **options)
    if as_json:
        return print_json(batch.offer)
    if batch:
        # Every digit: these values are copied into simulations.
        return print_table(["id", *batch[0].inputs], [(run.id, *map(str, run.inputs.values())) for run in batch])
    why = f"finished ({batch.reason})" if batch.reason else f"{batch.state}; ask again in {batch.retry_after} s"
    return print(f"No runs: {campaign} is {why}.")


@app.command(context_settings=_NEGATIVE_NUMBERS)
def tell(
    campaign: CampaignName,
    run: RunId,
    outputs: _Outputs = None,
    error: Annotated[str | None, typer.Option(help="Why the run failed, in place of outputs.")] = None,
    inputs: _Inputs = None,
    patience: Annotated[float, typer.Option(help="Seconds to keep trying if the server is down.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Report a run's result."""
    handle = open_campaign(campaign, patience=patience)
    if outputs and error is None:
        used = read_inputs(handle.spec, inputs) if inputs else None
        told = handle.tell(run, read_outputs(handle, outputs), inputs=used)
    elif error is not None and not (outputs or inputs):
        told = handle.fail(run, error)
    else:
        raise InvalidInput("give either the outputs, as NAME=VALUE, or --error alone")
    return print_json(told) if as_json else print(f"Run {told.id} is stored as {told.state}.")


@app.command()
def heartbeat(campaign: CampaignName, run: RunId, as_json: AsJson = False) -> None:
    """Renew a run's lease. It fails if the run has a result already."""
    renewed = open_campaign(campaign).heartbeat(run)
    return print_json(renewed) if as_json else print(f"Run {run} is leased until {cell(renewed.lease_expires)}.")


@app.command()
def release(campaign: CampaignName, run: RunId, as_json: AsJson = False) -> None:
    """Give an unfinished run back, for the next ask."""
    released = open_campaign(campaign).release(run)
    state = "released" if released.state == "pending" else f"{released.state} already"
    return print_json(released) if as_json else print(f"Run {run} is {state}.")


@app.command()
def runs(
    campaign: CampaignName,
    run: Annotated[int | None, typer.Argument(help="Show this run, with its history.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a campaign's runs, or show one."""
    handle = open_campaign(campaign)
    if run is not None:
        return print_json(handle.inspect(run)) if as_json else _print_run(handle.inspect(run))
    if as_json:
        return print_json({"runs": handle.runs(), "next": None})
    names = [output.name for output in handle.spec.outputs]
    rows = [(it.id, it.state, *it.inputs.values(), *map((it.outputs or {}).get, names)) for it in handle.runs()]
    return print_table(["id", "state", *handle.spec.columns, *names], rows)


@app.command(context_settings=_NEGATIVE_NUMBERS)
def correct(
    campaign: CampaignName,
    run: RunId,
    reason: Annotated[str, typer.Option(help="Why, for the history.")],
    outputs: _Outputs = None,
    inputs: _Inputs = None,
    exclude: Annotated[bool | None, typer.Option("--exclude/--include", help="Whether fits leave it out.")] = None,
    as_json: AsJson = False,
) -> None:
    """Correct or exclude a result. The old one stays in the run's history."""
    handle = open_campaign(campaign)
    corrected = handle.correct(
        run,
        read_outputs(handle, outputs) if outputs else None,
        inputs=read_inputs(handle.spec, inputs) if inputs else None,
        excluded=exclude,
        reason=reason,
    )
    return print_json(corrected) if as_json else _print_run(corrected)


def _print_run(run: "RunDetail") -> None:
    print(f"Run {run.id}: {run.state}")
    for name in ("inputs", "outputs", "worker", "author", "finished_at", "lease_expires"):
        if (value := getattr(run, name)) is not None:
            print(f"  {name.replace('_', ' '):14} {cell(value)}")
    for number, line in enumerate((run.error or "").splitlines()):
        print(f"  {'' if number else 'error':14} {cell(line)}")
    if run.history:
        rows = [(it.at, it.kind, it.author, *_difference(it.before, it.after), it.reason) for it in run.history]
        print_table(["when", "what", "who", "before", "after", "why"], rows, title="\nHistory")


def _difference(*sides: dict[str, Any]) -> list[dict[str, Any] | None]:
    before, after = (side["inputs"] | (side["outputs"] or {}) for side in sides)
    names = [name for name in before | after if before.get(name) != after.get(name)]
    return [{name: side.get(name) for name in names} or None for side in (before, after)]
