"""Everything that can be asked of a campaign's fits."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from fewruns.errors import Conflict, InvalidInput
from fewruns.schemas import analysis
from fewruns.schemas.methods import Chaos
from fewruns.server.modelling.evidence import Evidence
from fewruns.server.modelling.indices import indices_of
from fewruns.server.modelling.study import Results, Study
from fewruns_designs.sensitivity.cubature import cubature
from fewruns_designs.sensitivity.effects import interaction, main_effects
from fewruns_designs.series import Series
from fewruns_designs.surrogate import Surrogate

PROBABILITIES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
HISTORY_RUNS = (10, 14, 20, 28, 40, 56, 80, 120, 200, 400, 1000, 5000, 25_000)
SAMPLE = 2**14
SURFACES = 3
PREDICTED_VALUES = 2_000_000

View = TypeVar("View")


def indices(evidence: Evidence) -> analysis.Indices:
    return indices_of(Study(evidence))


def history(evidence: Evidence) -> analysis.History:
    completed = [run for run in evidence.runs if run.state == "completed"]
    earlier = [replace(evidence, runs=completed[:size], memory={}) for size in HISTORY_RUNS if size < len(completed)]
    entries = [indices_of(Study(stage), warn=False) for stage in (*earlier, evidence)]
    for entry in entries:
        for output in entry.outputs.values():
            output.steps = output.second = None
    return analysis.History(history=entries)


def each_output(evidence: Evidence, view: Callable[[Results, Surrogate], View]) -> dict[str, View | None]:
    return {results.output.name: view(results, model) if model else None for results, model in Study(evidence).models()}


def effects(evidence: Evidence) -> analysis.Effects:
    def view(_: Results, model: Surrogate) -> analysis.OutputEffects:
        names, laws = model.space.names, model.space.laws
        main = {
            name: analysis.MainEffect(
                values=law.to_values(curve.unit),
                effect=curve.effect.tolist(),
                lower=(curve.effect - curve.half_width).tolist(),
                upper=(curve.effect + curve.half_width).tolist(),
            )
            for name, law, curve in zip(names, laws, main_effects(model), strict=True)
        }
        shares, pairs = np.triu(model.decompose().shares.pairs), []
        for i, j in (divmod(int(flat), len(names)) for flat in np.argsort(-shares, axis=None)[:SURFACES]):
            if shares[i, j] > 0.001:
                surface = interaction(model, i, j)
                values = laws[i].to_values(surface.across), laws[j].to_values(surface.up)
                pairs.append(
                    analysis.PairEffect(inputs=(names[i], names[j]), values=values, effect=surface.effect.tolist())
                )
        return analysis.OutputEffects(main=main, pairs=pairs)

    return analysis.Effects(outputs=each_output(evidence, view))


def distribution(evidence: Evidence, threshold: float | None = None) -> analysis.Distribution:
    def view(_: Results, model: Surrogate) -> analysis.OutputDistribution:
        points, weights = cubature(model.space.laws, SAMPLE)
        everywhere = model.mean(points)
        mean, values = float(weights @ everywhere), everywhere[:SAMPLE]
        quantiles = np.quantile(values, PROBABILITIES).tolist()
        # The outermost bins also hold the last thousandth of each tail.
        low, high = np.quantile(values, [0.001, 0.999])
        edges = np.linspace(low, high, 41)
        counts = np.histogram(np.clip(values, low, high), edges)[0]
        return analysis.OutputDistribution(
            mean=mean,
            std=float(np.sqrt(weights @ (everywhere - mean) ** 2)),
            quantiles=dict(zip(map(str, PROBABILITIES), quantiles, strict=True)),
            histogram=analysis.Histogram(edges=edges.tolist(), probabilities=(counts / len(values)).tolist()),
            exceedance=None if threshold is None else _exceedance(model, values - threshold, threshold),
        )

    return analysis.Distribution(outputs=each_output(evidence, view))


def _exceedance(model: Surrogate, excess: Any, threshold: float) -> analysis.Exceedance:
    """The bounds move the whole response by its likely error, and allow for the points that were not sampled."""
    margin = np.sqrt(model.error_variance + 4 * model.noise_variance / len(model.values))
    lower, estimate, upper = (float(np.mean(excess > shift)) for shift in (margin, 0, -margin))
    unseen = 3 / len(excess)
    return analysis.Exceedance(
        threshold=threshold, estimate=estimate, lower=max(lower - unseen, 0), upper=min(upper + unseen, 1)
    )


def validation(evidence: Evidence) -> analysis.Validation:
    def view(results: Results, model: Surrogate) -> analysis.OutputValidation:
        order = results.ids.argsort()
        runs, observed, predicted = (column[order].tolist() for column in (results.ids, model.values, model.held_out))
        return analysis.OutputValidation(runs=runs, observed=observed, predicted=predicted, q2=model.q2)

    return analysis.Validation(outputs=each_output(evidence, view))


def predict(evidence: Evidence, points: list[dict[str, Any]]) -> analysis.Predictions:
    values = len(points) * sum(len(output.axis or [0]) for output in evidence.spec.outputs)
    if values > PREDICTED_VALUES:
        raise InvalidInput(
            f"that is {values:,} predicted values, and the limit is {PREDICTED_VALUES:,}: send fewer points"
        )

    def view(results: Results, model: Surrogate) -> analysis.Prediction:
        unit = model.space.from_rows(points)
        if isinstance(model, Series):
            tables = np.full((2, len(points), len(results.steps)), None)
            tables[:, :, results.steps] = model.predict_steps(unit)
            mean, std = tables.tolist()
        else:
            mean, std = (part.tolist() for part in model.predict(unit))
        return analysis.Prediction(mean=mean, std=std)

    return analysis.Predictions(outputs=each_output(evidence, view))


def coefficients(evidence: Evidence) -> analysis.Coefficients:
    from fewruns_designs import chaos

    if not isinstance(evidence.spec.surrogate, Chaos):
        raise Conflict("only the surrogate 'chaos' has coefficients; the campaign's surrogate can be changed")

    def view(_: Results, model: Surrogate) -> list[analysis.ChaosTerm] | None:
        if not isinstance(model, chaos.Chaos):
            return None
        return [analysis.ChaosTerm(degrees=degrees, coefficient=value) for degrees, value in model.terms()]

    return analysis.Coefficients(outputs=each_output(evidence, view))


def disk(evidence: Evidence, name: str) -> analysis.DiskView:
    from fewruns.server.modelling.disks import disk_view

    return disk_view(Study(evidence), name)
