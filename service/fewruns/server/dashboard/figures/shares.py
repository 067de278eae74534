"""The indices: of each input, and of each pair."""

from functools import partial
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from fewruns.schemas.analysis import Index, PairEffect
from fewruns.server.dashboard.figures import canvas
from fewruns.server.dashboard.figures.canvas import Chart, Panel
from fewruns.server.dashboard.figures.subject import Subject
from fewruns.server.dashboard.wording import interval, listed, number, shortened

MOST_BARS, MOST_IN_MATRIX = 10, 7
_SHORT_NAME = 12


def indices(subject: Subject) -> Chart | None:
    first, total, names = subject.indices.first, subject.indices.total, subject.ranking[:MOST_BARS]
    if not (first and total):
        return None
    beside = max(map(len, names)) <= _SHORT_NAME
    labels = [canvas.label(name, 54, total) for name in names]
    pitch = 54 if "\n" in "".join(labels) else 44 if len(names) < 5 else 38

    # The estimates of a poor fit must not look like findings.
    light, dark = ("#dde1e7", canvas.FAINT) if subject.indices.status == "poor_fit" else (canvas.SKY, canvas.BLUE)

    def draw(axes: Axes) -> None:
        rows, thickness = np.arange(len(names)), 0.32 if beside else 8.5 / pitch
        _bars(axes, rows - thickness / 2, [first[name] for name in names], thickness, light)
        _bars(axes, rows + thickness / 2, [total[name] for name in names], thickness, dark)
        reach = min(1.01, 1.06 * max(total[name].upper for name in names))
        axes.set(xlim=(0, reach), ylim=(len(names) - 0.5, -0.5 if beside else -0.8))
        axes.set_xlabel(canvas.label(f"Share of the variance of {subject.name}"))
        axes.set_yticks(rows if beside else [], names if beside else [], color=canvas.INK, fontsize=12)
        for row, name in enumerate([] if beside else labels):
            axes.text(reach / 100, row - 1.2 * thickness, name, va="bottom", fontsize=11, in_layout=False)
        axes.tick_params(length=0, pad=6)
        axes.spines["bottom"].set_visible(False)
        axes.locator_params("x", nbins=7, steps=[1, 2, 5, 10])
        axes.grid(axis="x")
        keys = [Patch(color=light), Patch(color=dark), Line2D([], [], color=canvas.INK, linewidth=1.2)]
        canvas.legend(axes, keys, ["First order", "Total", "95% interval"])

    told = "; ".join(
        f"{name}: first order {first[name].estimate:.3f}, total {total[name].estimate:.3f} ({interval(total[name])})"
        for name in names
    )
    some = f" These are the {len(names)} largest of {len(total)}." if len(total) > len(names) else ""
    height = 80 + len(names) * pitch
    return Chart(
        "Sobol’ indices",
        f"First order is an input’s effect alone. Total adds its interactions with the others.{some}",
        [Panel(draw, f"Bar chart of the indices of {subject.name}. {told}.", height)],
    )


def _bars(axes: Axes, rows: np.ndarray, shares: list[Index], thickness: float, colour: str) -> None:
    axes.barh(rows, [it.estimate for it in shares], 0.92 * thickness, color=colour)
    axes.hlines(rows, [it.lower for it in shares], [it.upper for it in shares], canvas.INK, linewidth=1.2)


def pairs(subject: Subject) -> Chart | None:
    if not (second := subject.indices.second):
        return None
    strong = [name for pair in second if pair.estimate >= 0.005 for name in pair.inputs]
    names = sorted(list(dict.fromkeys(strong + subject.ranking))[:MOST_IN_MATRIX], key=subject.ranking.index)
    shares = np.where(np.tri(len(names), k=-1), 0, np.nan)
    for pair in second:
        if set(pair.inputs) <= set(names):
            column, row = sorted(map(names.index, pair.inputs))
            shares[row, column] = pair.estimate
    told = listed([f"{' with '.join(pair.inputs)} has {pair.estimate:.3f}" for pair in second[:3]])
    height = min(270, 40 + 90 * (len(names) - 1))
    panels = [Panel(partial(_matrix, names, shares), f"Matrix of the indices of pairs. Largest first, {told}.", height)]
    caption = "Each pair’s share of the variance, beyond what its two inputs do alone; a dot is under 0.005."
    if subject.effects and subject.effects.pairs and second[0].estimate >= 0.005:
        surface = subject.effects.pairs[0]
        span = f"{number(float(np.min(surface.effect)))} to {number(float(np.max(surface.effect)))}"
        description = f"Map of the interaction of {listed(surface.inputs)}, which adds from {span}."
        panels.append(Panel(partial(_surface, subject, surface), description))
        caption += " The map shows what the strongest pair adds to the output."
    return Chart("Interactions", caption, panels)


def _matrix(names: list[str], shares: np.ndarray, axes: Axes) -> None:
    """The lower triangle. Where names are long, the columns go by the rows' letters."""
    count, largest = len(names), max(float(np.nanmax(shares)), 0.05)
    keys = list(ascii_uppercase[:count])
    lettered = max(map(len, names)) * count > 36
    axes.pcolormesh(shares, cmap=canvas.AMOUNT, vmin=0, vmax=largest, edgecolor="white", linewidth=2)
    for row, column in zip(*np.tril_indices(count, -1), strict=True):
        share = shares[row, column]
        text = f"{share:.2f}".removeprefix("0" if count > 4 else "") if share >= 0.005 else "·"
        colour = "white" if share > 0.5 * largest else canvas.INK
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, fontsize=11)
    rows = [
        f"{shortened(name, 26, names)} · {key}" if lettered else name for key, name in zip(keys, names, strict=True)
    ]
    axes.set_yticks(np.arange(count) + 0.5, rows)
    axes.set_xticks(np.arange(count) + 0.5, keys if lettered else names)
    axes.set(xlim=(0, count - 1), ylim=(count, 0 if lettered else 1))
    axes.set_aspect("equal" if count < 4 else "auto")
    axes.tick_params(length=0, labelcolor=canvas.INK)
    axes.spines[:].set_visible(False)


def _surface(subject: Subject, surface: PairEffect, axes: Axes) -> None:
    across, up = (subject.positions(*it) for it in zip(surface.inputs, surface.values, strict=True))
    reach = float(np.abs(surface.effect).max()) or 1.0
    if any(subject.laws[name].levels for name in surface.inputs):
        colours = axes.pcolormesh(across, up, surface.effect, cmap=canvas.SIGNED, vmin=-reach, vmax=reach)
    else:
        colours = axes.contourf(across, up, surface.effect, np.linspace(-reach, reach, 16), cmap=canvas.SIGNED)  # type: ignore[assignment]
    colours.set_edgecolor("face")
    subject.dress(axes.xaxis, surface.inputs[0])
    subject.dress(axes.yaxis, surface.inputs[1])
    canvas.colour_bar(axes, colours)
