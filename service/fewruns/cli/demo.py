"""A whole campaign on a problem whose answer is known."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from fewruns.cli.printing import busy, console, print_table

if TYPE_CHECKING:
    from fewruns.client import Campaign
    from fewruns_designs.problems import Problem

app = typer.Typer()
RUNS = 60


@app.command()
def demo(keep: Annotated[bool, typer.Option("--keep", help="Leave the server and its dashboard up.")] = False) -> None:
    """Run a real campaign on a temporary server, and compare its indices with the exact ones."""
    from fewruns.client.launching import temporary_server
    from fewruns_designs.problems import PROBLEMS

    problem = PROBLEMS["ishigami"]
    print("The Ishigami function, y = sin x1 + 7 sin² x2 + 0.1 x3⁴ sin x1, plays an expensive simulator.", flush=True)
    with temporary_server() as server, server.client() as client:
        print(f"A server at {server.url} chooses each of its {RUNS} runs, over HTTP.\n", flush=True)
        with busy("Making the initial design"):
            campaign = client.create({"name": "ishigami", "inputs": problem.inputs, "outputs": ["y"], "budget": RUNS})
        _simulate(campaign, problem)
        _compare(campaign, problem)
        if keep:
            print(f"\nThe dashboard is at {server.url}/campaigns/ishigami. For its token, and for the commands:")
            print("  export", *(f"{name}={value}" for name, value in server.environment.items()))
            print("Ctrl-C stops the server and erases its data.", flush=True)
            with suppress(KeyboardInterrupt):
                server.process.wait()


def _simulate(campaign: Campaign, problem: Problem) -> None:
    import numpy as np
    from rich.progress import track

    screen = console(stderr=True)
    for run in track(campaign, "Running", RUNS, console=screen, transient=True, disable=not screen.is_terminal):
        run.tell({"y": problem.model(np.array([list(run.inputs.values())]))[0]})


def _compare(campaign: Campaign, problem: Problem) -> None:
    found = campaign.indices()
    output, rows, errors = found.outputs["y"], [], []
    for kind, indices, exact in (("first order", output.first, problem.first), ("total", output.total, problem.total)):
        for (name, index), truth in zip((indices or {}).items(), exact, strict=True):
            interval = f"{index.lower:.4f} to {index.upper:.4f}"
            rows.append((kind, name, f"{index.estimate:.4f}", interval, f"{truth:.4f}"))
            errors.append(abs(index.estimate - truth))
    print_table(["index", "input", "estimate", "95% interval", "exact"], rows)
    print(f"\nAfter {found.runs} runs, the largest error is {max(errors):.4f}.")
