"""How the indices move: as results come in, and along a series."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from fewruns.schemas.analysis import Index, StepIndices
from fewruns.server.dashboard.figures import canvas
from fewruns.server.dashboard.figures.canvas import Chart, Panel
from fewruns.server.dashboard.figures.subject import Subject, plain_logarithms
from fewruns.server.dashboard.wording import listed, number, shortened

# A dash as well as a colour, so that the lines differ in grey too.
_LINES = ((canvas.BLUE, "-"), (canvas.ORANGE, "--"), (canvas.GREEN, "-."), (canvas.PINK, ":"))
_MOST_STEPS = 400
_Course = Sequence[dict[str, Index] | None]


def convergence(subject: Subject) -> Chart | None:
    if not subject.indices.total:
        return None
    stages = list({it.runs: it for it in (*subject.stages.values(), subject.indices) if it.total}.values())
    if len(stages) < 2:
        return None
    runs, widths = [stage.runs for stage in stages], [stage.half_width or 0 for stage in stages]

    def against_runs(axes: Axes) -> None:
        axes.set(xscale="log", xlim=(runs[0] / 1.06, runs[-1] * 1.06), xlabel="Results")
        plain_logarithms(axes.xaxis)
        if runs[-1] < 10 * runs[0]:
            axes.set_xticks([count for count in runs[:-1] if count < runs[-1] / 1.12] + runs[-1:])

    def narrowing(axes: Axes) -> None:
        keys = axes.plot(runs, widths, "o-", color=canvas.INK, markersize=4)
        labels = ["Widest interval"]
        if subject.tolerance:
            keys.append(axes.axhline(subject.tolerance, color=canvas.GREEN, linestyle="--", linewidth=1.5))
            labels.append(f"Tolerance, {subject.tolerance:g}")
        axes.set(yscale="log", ylabel="Half-width", ylim=(min(*widths, subject.tolerance or 1) / 2.2, 1))
        plain_logarithms(axes.yaxis)
        axes.grid(axis="y")
        against_runs(axes)
        canvas.legend(axes, keys, labels)

    def settling(kind: str, course: _Course, axes: Axes) -> None:
        _lines(subject, runs, kind, course, axes)
        against_runs(axes)

    ends = f"from ±{widths[0]:.3f} at {runs[0]} results to ±{widths[-1]:.3f} at {runs[-1]:,}"
    panels = [Panel(narrowing, f"Line chart of the widest interval, which goes {ends}.")]
    for kind, course in (("First-order", [it.first for it in stages]), ("Total", [it.total for it in stages])):
        description = f"{kind} indices from {runs[0]} to {runs[-1]:,} results: {_ends(subject, course)}."
        panels.append(Panel(partial(settling, kind, course), description))
    return Chart("Convergence", "What the first results alone would have given, with 95% bands.", panels)


def series(subject: Subject) -> Chart | None:
    if not (steps := subject.indices.steps):
        return None
    steps = [steps[int(at)] for at in np.linspace(0, len(steps) - 1, min(len(steps), _MOST_STEPS)).round()]
    along = [step.at for step in steps]

    def shares(kind: str, course: _Course, axes: Axes) -> None:
        _lines(subject, along, kind, course, axes)
        axes.set_xlabel("Step")

    means = [step.mean for step in steps if step.mean is not None] or [0.0]
    span = f"from {number(min(means))} to {number(max(means))}"
    panels = [Panel(partial(_spread, subject.name, steps), f"The mean of {subject.name} at each step ranges {span}.")]
    for kind, course in (("First-order", [it.first for it in steps]), ("Total", [it.total for it in steps])):
        description = f"{kind} indices from the first step to the last: {_ends(subject, course)}."
        panels.append(Panel(partial(shares, kind, course), description))
    caption = "Each step’s own indices, with 95% bands. There are none where the output does not vary."
    return Chart("Along the series", caption, panels)


def _spread(name: str, steps: list[StepIndices], axes: Axes) -> None:
    along, mean, variance = np.array([(step.at, step.mean, step.variance) for step in steps], float).T
    (line,) = axes.plot(along, mean, color=canvas.INK, marker="o" if len(steps) < 12 else "", markersize=4)
    band = axes.fill_between(along, mean - variance**0.5, mean + variance**0.5, color=canvas.RULE, linewidth=0)
    axes.set(xlabel="Step", ylabel=canvas.label(name, 30))
    canvas.legend(axes, [line, band], ["Mean", "± one standard deviation"])


def _lines(subject: Subject, along: Sequence[float], kind: str, course: _Course, axes: Axes) -> None:
    names, keys = subject.ranking[: len(_LINES)], []
    for name, (colour, dashes) in zip(names, _LINES, strict=False):
        rows = [(it[name].estimate, it[name].lower, it[name].upper) if it else (np.nan,) * 3 for it in course]
        estimate, lower, upper = np.array(rows).T
        axes.fill_between(along, lower, upper, color=colour, alpha=0.12, linewidth=0)
        keys += axes.plot(along, estimate, dashes, color=colour, marker="o" if len(along) < 4 else "", markersize=4)
    axes.set(ylabel=f"{kind} index", ylim=(-0.02, 1.02))
    axes.grid(axis="y")
    longest = max(map(len, names))
    canvas.legend(
        axes,
        keys,
        [shortened(name, 46, subject.laws) for name in names],
        4 if longest < 7 else 2 if longest < 18 else 1,
    )


def _ends(subject: Subject, course: _Course) -> str:
    known = [it for it in course if it]
    names = subject.ranking[: len(_LINES)] if known else []
    return listed([f"{it} goes from {known[0][it].estimate:.2f} to {known[-1][it].estimate:.2f}" for it in names])
