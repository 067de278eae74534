"""Maps on a disk, seen from above: north is up, and angles run as the input declares."""

from functools import partial
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from fewruns.schemas.analysis import DiskView
from fewruns.schemas.inputs import Disk
from fewruns.server.dashboard.figures import canvas, design
from fewruns.server.dashboard.figures.canvas import Chart, Panel
from fewruns.server.dashboard.figures.subject import Subject, quarter_turns
from fewruns.server.dashboard.wording import number, percent, quality
from fewruns_designs.arrays import Array

_HEIGHT = 310


def overview(disk: Disk, subject: Subject) -> Chart | None:
    history, space = subject.study.history, subject.study.space
    groups = [
        space.disks[disk.name].to_plane(points[:, space.columns[disk.name]])
        for points in (history.completed, history.pending, history.failed)
    ]
    if not any(map(len, groups)):
        return None

    def runs(axes: Axes) -> None:
        design.mark(axes, groups)
        _frame(disk, axes)

    panels = [Panel(runs, f"The {design.tally(subject)} runs on the disk {disk.name}.", _HEIGHT)]
    turning = "clockwise from north" if disk.convention == "compass" else "anticlockwise from the right"
    caption = f"The rim is at {number(disk.radius)}, and angles run {turning}."
    if disk.coordinates == "cartesian":
        caption += f" {disk.axes[0]} runs across, and {disk.axes[1]} up."
    view = subject.disk(disk.name)
    if found := view.outputs[subject.name]:
        kind, best = max(("polar", found.polar), ("Cartesian", found.cartesian), key=lambda it: it[1].q2)
        panels += [
            _map(subject, disk, view, "Prediction", np.array(best.prediction), canvas.AMOUNT),
            _map(subject, disk, view, "Its standard deviation", np.array(best.std), canvas.DOUBT),
        ]
        averaged = ", on average over the other inputs" if len(subject.laws) > 2 else ""
        caption += f" The maps are those of the {kind} model, which predicts better{averaged}."
    return Chart(f"Runs and prediction: {disk.name}", caption, panels)


def decomposition(disk: Disk, kind: Literal["polar", "cartesian"], subject: Subject) -> Chart | None:
    view = subject.disk(disk.name)
    if not (found := view.outputs[subject.name]):
        return None
    maps = found.polar if kind == "polar" else found.cartesian
    reach = float(np.abs(list(maps.terms.values())).max())
    panels = [
        _map(
            subject,
            disk,
            view,
            f"{term.capitalize()}: {percent(maps.shares[term])}",
            np.array(grid),
            canvas.SIGNED,
            reach,
        )
        for term, grid in maps.terms.items()
    ]
    caption = f"The three terms add up to the prediction, less its mean. This model’s Q² is {quality(maps.q2)}."
    if kind == "cartesian":
        fair = " and ".join(f"{percent(share)} {direction}" for direction, share in found.shapley.items())
        caption += f" The two directions are not independent on a disk; their Shapley values are {fair}."
    return Chart(f"{kind.capitalize()} decomposition: {disk.name}", caption, panels)


def _map(
    subject: Subject, disk: Disk, view: DiskView, title: str, grid: Array, colours: Colormap, reach: float | None = None
) -> Panel:
    """`grid` is (radii, angles). Maps that share a `reach` share a scale, from −reach to reach."""
    radii, turns = np.meshgrid(np.array(view.radii) / disk.radius, np.array(view.angles) / view.angles[-1])
    plane = subject.study.space.disks[disk.name].to_plane(np.column_stack([radii.ravel() ** 2, turns.ravel()]))
    east, north = plane.T.reshape(2, *radii.shape)

    def draw(axes: Axes) -> None:
        levels = np.linspace(-reach, reach, 16) if reach else MaxNLocator(12).tick_values(grid.min(), grid.max())
        filled = axes.contourf(east, north, grid.T, levels, cmap=colours)
        filled.set_edgecolor("face")
        _frame(disk, axes)
        axes.set_title(title)
        canvas.colour_bar(axes, filled, shrink=0.72)

    radius, angle = np.unravel_index(grid.argmax(), grid.shape)
    low, high = (number(float(value), float(np.ptp(grid))) for value in (grid.min(), grid.max()))
    peak = f"radius {number(view.radii[radius])} and angle {number(view.angles[angle])} {disk.unit}"
    return Panel(draw, f"Map on the disk. {title}. It ranges from {low} to {high}, and is highest at {peak}.", _HEIGHT)


def _frame(disk: Disk, axes: Axes) -> None:
    axes.set(xlim=(-1.3, 1.3), ylim=(-1.2, 1.2), aspect="equal")
    axes.set_axis_off()
    axes.add_patch(Circle((0, 0), 1, fill=False, color=canvas.MUTED, linewidth=0.8))
    axes.add_patch(Circle((0, 0), 0.5, fill=False, color=canvas.MUTED, linewidth=0.5, alpha=0.5))
    axes.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color=canvas.MUTED, linewidth=0.5, alpha=0.5)
    angles, text = quarter_turns(disk.unit == "degrees"), partial(axes.text, fontsize=11, color=canvas.MUTED)
    right, top, left, bottom = angles[:4]
    if disk.convention == "compass":
        top, right, bottom, left = map("".join, zip(("N ", "E\n", "S ", "W\n"), angles, strict=False))
    text(1.04, 0, right, ha="left", va="center")
    text(0, 1.04, top, ha="center", va="bottom")
    text(-1.04, 0, left, ha="right", va="center")
    text(0, -1.05, bottom, ha="center", va="top")
    text(0.74, -0.74, number(disk.radius), ha="left", va="top")
