"""Where the runs are."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fewruns.server.dashboard.figures import canvas
from fewruns.server.dashboard.figures.canvas import Chart, Panel
from fewruns.server.dashboard.figures.subject import Subject
from fewruns.server.dashboard.wording import listed
from fewruns_designs.arrays import Array


def design(subject: Subject) -> Chart | None:
    history, space = subject.study.history, subject.study.space
    groups = (history.completed, history.pending, history.failed)
    if not any(map(len, groups)):
        return None
    values = [space.to_values(points) for points in groups]

    def draw(across: str, up: str | None, axes: Axes) -> None:
        """A lone input is drawn against the order of its runs."""
        ups = [it[:, space.names.index(up)] for it in values] if up else _ids(subject)
        mark(axes, [np.column_stack([it[:, space.names.index(across)], y]) for it, y in zip(values, ups, strict=True)])
        subject.dress(axes.xaxis, across)
        if up:
            subject.dress(axes.yaxis, up)
        else:
            axes.set_ylabel("Run")
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))

    names = _telling(subject)
    views = [(names[0], names[1] if len(names) > 1 else None)]
    views += [(names[2], names[3])] if len(names) > 3 else [(names[0], names[2])] if len(names) == 3 else []
    panels = [
        Panel(partial(draw, *view), f"Scatter plot of {tally(subject)} runs by {listed([*filter(None, view)])}.")
        for view in views
    ]
    some = " These are the inputs that bear most on results or failures." if len(names) > 4 else ""
    return Chart("Design", f"Where the runs are: {tally(subject)}.{some if subject.indices.total else ''}", panels)


def tally(subject: Subject) -> str:
    history = subject.study.history
    counts = {state: len(getattr(history, state)) for state in ("completed", "pending", "failed")}
    return listed([f"{count:,} {state}" for state, count in counts.items() if count])


def mark(axes: Axes, groups: Sequence[Array]) -> None:
    """Completed, pending and failed runs, each as (runs, 2). They differ in shape as well as colour."""
    crowd, keys = canvas.dots(sum(map(len, groups))), {}
    apart = crowd | {"alpha": 1, "s": max(1.4 * crowd["s"], 14), "linewidths": 1.5}
    styles: dict[str, dict[str, Any]] = {
        "Completed": crowd | {"color": canvas.BLUE},
        "Pending": apart | {"marker": "D", "facecolors": "white", "edgecolors": canvas.ORANGE},
        "Failed": apart | {"marker": "x", "color": canvas.RED},
    }
    for (state, style), points in zip(styles.items(), groups, strict=True):
        if len(points):
            keys[state] = axes.scatter(*points.T, zorder=3, **style)
    if keys:
        canvas.legend(axes, list(keys.values()), list(keys))


def _ids(subject: Subject) -> list[Array]:
    runs = subject.evidence.runs
    return [np.array([run.id for run in runs if run.state == it], float) for it in ("completed", "pending", "failed")]


def _telling(subject: Subject) -> list[str]:
    """The inputs by rank, but first those along which the failed runs lean to one side."""
    failed = subject.study.history.failed
    lean = np.abs((failed - 0.5).sum(axis=0)) * np.sqrt(12 / max(len(failed), 1))
    leaning = [subject.study.space.names[column] for column in np.argsort(-lean) if lean[column] > 3]
    return list(dict.fromkeys(leaning + subject.ranking))
