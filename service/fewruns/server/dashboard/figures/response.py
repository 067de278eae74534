"""What the surrogate says of the output: its main effects, its distribution, and how well it predicts."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fewruns.schemas.analysis import MainEffect
from fewruns.server.dashboard.figures import canvas
from fewruns.server.dashboard.figures.canvas import Chart, Panel
from fewruns.server.dashboard.figures.subject import Subject
from fewruns.server.dashboard.wording import counted, number, quality
from fewruns.server.modelling import views

MOST_CURVES = 6


def effects(subject: Subject) -> Chart | None:
    if not subject.effects:
        return None
    curves = {name: subject.effects.main[name] for name in subject.ranking[:MOST_CURVES]}
    low, high = min(min(it.lower) for it in curves.values()), max(max(it.upper) for it in curves.values())
    effect_on = f"Effect on {subject.quantity}" if len(subject.quantity) < 16 else "Effect"
    margin = (high - low) / 16 or 1.0

    def draw(name: str, curve: MainEffect, axes: Axes) -> None:
        along = subject.positions(name, curve.values)
        axes.axhline(0, color=canvas.FAINT, linewidth=0.8)
        if subject.laws[name].levels:
            axes.vlines(along, curve.lower, curve.upper, canvas.SKY, linewidth=5, alpha=0.6)
            axes.plot(along, curve.effect, "o", color=canvas.BLUE, markersize=6)
            axes.margins(x=0.12)
        else:
            axes.fill_between(along, curve.lower, curve.upper, color=canvas.SKY, alpha=0.35, linewidth=0)
            axes.plot(along, curve.effect, color=canvas.BLUE)
        axes.set(ylim=(low - margin, high + margin), ylabel=effect_on)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        subject.dress(axes.xaxis, name)

    panels = [Panel(partial(draw, name, curve), _extremes(name, curve), 220) for name, curve in curves.items()]
    some = f" These are the {len(curves)} that matter most." if len(subject.laws) > len(curves) else ""
    caption = f"How far each input moves the output from its mean, on average over the others, with 95% bands.{some}"
    return Chart("Main effects", caption, panels)


def _extremes(name: str, curve: MainEffect) -> str:
    low, high = (
        f"{number(curve.effect[at])} at {number(curve.values[at])}"
        for at in (int(np.argmin(curve.effect)), int(np.argmax(curve.effect)))
    )
    return f"The main effect of {name} is lowest, {low}, and highest, {high}."


def distribution(subject: Subject) -> Chart | None:
    if not (found := views.distribution(subject.evidence).outputs[subject.name]):
        return None
    low, median, high = (found.quantiles[it] for it in ("0.05", "0.5", "0.95"))

    def draw(axes: Axes) -> None:
        band = axes.axvspan(low, high, color=canvas.RULE, alpha=0.7, linewidth=0)
        axes.stairs(found.histogram.probabilities, found.histogram.edges, fill=True, color=canvas.SKY)
        line = axes.axvline(median, color=canvas.INK, linewidth=1.5)
        axes.set(xlabel=canvas.label(subject.quantity), ylabel="Probability")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        canvas.legend(axes, [line, band], ["Median", "5% to 95%"])

    mean, std, start, end = (number(value, found.std) for value in (found.mean, found.std, low, high))
    source = "From a poor fit" if subject.indices.status == "poor_fit" else "As predicted"
    caption = f"{source}, without noise: mean {mean}, standard deviation {std}, and 90% between {start} and {end}."
    return Chart("Distribution", caption, [Panel(draw, f"Histogram of the predicted {subject.quantity}. {caption}")])


def validation(subject: Subject) -> Chart | None:
    if not (found := views.validation(subject.evidence).outputs[subject.name]):
        return None
    observed, predicted = np.array(found.observed), np.array(found.predicted)
    worst = int(np.abs(observed - predicted).argmax())

    def draw(axes: Axes) -> None:
        ends = [min(observed.min(), predicted.min()), max(observed.max(), predicted.max())]
        (line,) = axes.plot(ends, ends, color=canvas.FAINT, linewidth=1, zorder=0)
        dots = axes.scatter(observed, predicted, color=canvas.BLUE, **canvas.dots(len(observed)))
        axes.set(xlabel=canvas.label(f"Result: {subject.quantity}"), ylabel="Predicted from the other results")
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        canvas.legend(axes, [dots, line], ["A run", "A perfect prediction"])

    miss = max(abs(found.observed[worst] - found.predicted[worst]), 1e-4 * float(observed.std()))
    gave, expected = number(found.observed[worst], miss), number(found.predicted[worst], miss)
    caption = f"Q² is {quality(found.q2)}. The worst miss is run {found.runs[worst]}: {gave}, predicted as {expected}."
    description = f"Scatter plot of {counted(len(observed), 'result')} against their predictions. {caption}"
    return Chart("Leave-one-out check", caption, [Panel(draw, description)])
