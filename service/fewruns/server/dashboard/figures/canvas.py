"""What all figures share: the style, and the way from panels to SVG or PNG.

A figure is a few panels, each as wide as a phone. A page lays them out to suit its screen; a file holds them in rows.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from fewruns.server.dashboard.wording import shortened

INK, MUTED, FAINT, RULE = "#1b2430", "#566171", "#b4bcc7", "#e6e9ee"
# Okabe and Ito's colours, which stay apart under each common kind of colour blindness.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
AMOUNT = LinearSegmentedColormap.from_list("amount", ["#f3f7fb", "#9fcdea", BLUE, "#06304f"])
DOUBT = LinearSegmentedColormap.from_list("doubt", ["#f8f6fa", "#c9b3dc", "#4b2673"])
SIGNED = LinearSegmentedColormap.from_list("signed", ["#064a78", SKY, "#f7f7f5", "#f0b050", "#9c4200"])
WIDTH, COLUMNS = 350, 3
"""A panel's width in pixels, which here are the same as points, and the most panels in a row."""

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "fewruns",
    "font.sans-serif": ["Helvetica Neue", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 12,
    "text.color": INK,
    "axes.titlesize": 12.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlepad": 8,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 6),
    "grid.color": RULE,
    "legend.frameon": False,
    "legend.fontsize": 11.5,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.25,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "lines.linewidth": 2,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in (("color", FAINT), ("labelcolor", MUTED))},
    **{f"{axis}tick.labelsize": 11 for axis in "xy"},
}


class Panel(NamedTuple):
    draw: Callable[[Axes], None]
    description: str
    """What it shows, for a reader who cannot see it."""
    height: int = 270


class Chart(NamedTuple):
    title: str
    caption: str
    panels: list[Panel]


def render(panels: Sequence[Panel], format: str) -> bytes:
    columns = min(len(panels), COLUMNS)
    rows, height = math.ceil(len(panels) / columns), max(panel.height for panel in panels)
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # An SVG keeps its text as text, so the reader's own fonts supply what ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((columns * WIDTH / 72, rows * height / 72), dpi=72, layout="constrained")
        grid = figure.add_gridspec(rows, columns, wspace=0.06, hspace=0.06)
        for position, panel in enumerate(panels):
            panel.draw(figure.add_subplot(grid[position]))
        file, description = io.BytesIO(), " ".join(panel.description for panel in panels)
        metadata = {"Description": description} | ({"Date": None} if format == "svg" else {})
        figure.savefig(file, format=format, dpi=144 if format == "svg" else 216, metadata=metadata)
    return file.getvalue()


def label(name: str, width: int = 46, among: Iterable[str] = ()) -> str:
    """A name on two lines at most."""
    return textwrap.fill(shortened(name, 2 * width - 10, among), width, max_lines=2, placeholder="…")


def legend(axes: Axes, handles: Sequence[Any], labels: Sequence[str], columns: int = 3) -> None:
    """Above the plot, where it hides nothing."""
    box = axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1.03), ncols=columns)
    for key in box.legend_handles:
        if isinstance(key, PathCollection):
            key.set(sizes=[26], alpha=1, rasterized=False)


def colour_bar(axes: Axes, colours: ScalarMappable, shrink: float = 1) -> None:
    bar = axes.figure.colorbar(colours, ax=axes, ticks=MaxNLocator(5), aspect=24, pad=0.03, shrink=shrink)
    bar.outline.set_visible(False)
    bar.ax.tick_params(length=0)


def dots(count: int) -> dict[str, Any]:
    """Markers that shrink and fade as they grow in number. An SVG holds a crowd of them as a bitmap."""
    size = min(26, max(2, 260 / math.sqrt(count or 1)))
    return {"s": size, "alpha": 0.8 if count < 2000 else 0.5, "linewidths": 0, "rasterized": count > 400}
