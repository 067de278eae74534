"""Commands that show what the results say."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer

from fewruns.cli.arguments import AsJson, CampaignName, open_campaign, read_inputs
from fewruns.cli.printing import busy, print_json, print_table

app = typer.Typer()


@app.command()
def indices(
    campaign: CampaignName,
    wait: Annotated[float | None, typer.Option(help="Seconds to wait for a fit, before showing the last one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the Sobol indices, with 95% intervals."""
    with busy("Fitting"):
        found = open_campaign(campaign).indices(wait=wait)
    if as_json:
        return print_json(found)
    return print(f"{found}\nA fit of the newest results is under way.".lstrip() if found.stale else found)


@app.command()
def effects(campaign: CampaignName, as_json: AsJson = False) -> None:
    """Show how each input moves each output. --json has whole curves, and pair surfaces."""

    def rows(output: Any) -> Iterable[Sequence[object]]:
        for name, curve in output.main.items():
            (low, low_at), *_, (high, high_at) = sorted(zip(curve.effect, curve.values, strict=True), key=_first)
            yield name, low, low_at, high, high_at

    _show(open_campaign(campaign).effects, as_json, ["input", "lowest effect", "at", "highest effect", "at"], rows)


@app.command()
def history(campaign: CampaignName, as_json: AsJson = False) -> None:
    """Show the total indices against the number of runs."""
    with busy("Fitting"):
        found = open_campaign(campaign).history()
    if as_json:
        return print_json(found)
    for name in found.history[-1].outputs if found.history else ():
        fits = [(it.runs, output, output.total) for it in found.history if (output := it.outputs[name]).total]
        rows = [(runs, *(f"{it.estimate:.3f}" for it in total.values()), _rounded(fit)) for runs, fit, total in fits]
        print_table(["runs", *fits[0][2], "widest interval"], rows, title=name) if fits else _no_fit(name)
    return None


@app.command()
def distribution(
    campaign: CampaignName,
    threshold: Annotated[float | None, typer.Option(help="Also give the probability of passing this.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show each output's mean, spread and quantiles."""

    def rows(output: Any) -> Iterable[Sequence[object]]:
        yield from [("mean", output.mean), ("std", output.std)]
        yield from ((f"{100 * float(level):g}% quantile", value) for level, value in output.quantiles.items())
        if it := output.exceedance:
            yield f"P(above {it.threshold:g})", f"{it.estimate:.3g} ({it.lower:.3g} to {it.upper:.3g})"

    _show(lambda: open_campaign(campaign).distribution(threshold), as_json, ["statistic", "value"], rows)


@app.command()
def predict(
    campaign: CampaignName,
    inputs: Annotated[list[str], typer.Argument(metavar="NAME=VALUE...", help="The point.")],
    as_json: AsJson = False,
) -> None:
    """Predict the outputs at a point, without running it."""
    handle = open_campaign(campaign)
    point = read_inputs(handle.spec, inputs)
    _show(lambda: handle.predict([point]), as_json, ["mean", "std"], lambda it: zip(it.mean, it.std, strict=True))


@app.command()
def disk(
    campaign: CampaignName, name: Annotated[str, typer.Argument(help="A disk input.")], as_json: AsJson = False
) -> None:
    """Show the polar and Cartesian decompositions over a disk."""

    def rows(output: Any) -> Iterable[Sequence[object]]:
        yield "polar", output.polar.q2, _shares(output.polar.shares)
        yield "cartesian", output.cartesian.q2, _shares(output.cartesian.shares)
        yield "shapley", None, _shares(output.shapley)

    _show(lambda: open_campaign(campaign).disk(name), as_json, ["view", "Q²", "shares"], rows)


@app.command()
def coefficients(campaign: CampaignName, as_json: AsJson = False) -> None:
    """List the terms of a polynomial chaos surrogate."""

    def rows(terms: Any) -> Iterable[Sequence[object]]:
        return ((term.coefficient, term.degrees or "mean") for term in terms)

    _show(open_campaign(campaign).coefficients, as_json, ["coefficient", "degrees"], rows)


@app.command()
def validation(campaign: CampaignName, as_json: AsJson = False) -> None:
    """Show each result beside its prediction from the other results."""

    def rows(output: Any) -> Iterable[Sequence[object]]:
        return zip(output.runs, output.observed, output.predicted, strict=True)

    _show(open_campaign(campaign).validation, as_json, ["run", "result", "predicted"], rows)


def _show(
    fetch: Callable[[], Any], as_json: bool, header: list[str], rows: Callable[[Any], Iterable[Sequence[object]]]
) -> None:
    """A table for each output of the answer."""
    with busy("Fitting"):
        found = fetch()
    if as_json:
        print_json(found)
        return
    for name, output in found.outputs.items():
        _no_fit(name) if output is None else print_table(header, rows(output), title=name)


def _no_fit(name: str) -> None:
    print(f"{name}: no fit; `fewruns indices` says why")


def _first(pair: tuple[float, object]) -> float:
    return pair[0]


def _rounded(output: Any) -> str:
    return f"±{output.half_width:.3f}"


def _shares(shares: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {share:.3f}" for name, share in shares.items())
