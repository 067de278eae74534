"""One output of one campaign: what its figures are drawn from, each part computed when first needed."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from fewruns.schemas import analysis
from fewruns.schemas.inputs import Disk, LogUniform
from fewruns.schemas.spec import Output
from fewruns.server.campaigns.backend import digest
from fewruns.server.dashboard.figures.canvas import label
from fewruns.server.dashboard.findings import Stages
from fewruns.server.dashboard.wording import number, ranked, shortened
from fewruns.server.modelling import views
from fewruns.server.modelling.evidence import Evidence
from fewruns.server.modelling.study import Study
from fewruns_designs.arrays import Array

_LABELLED_LEVELS = 8


class Subject:
    def __init__(self, evidence: Evidence, output: Output, tolerance: float | None, known: Stages) -> None:
        """`known` holds the stages of an earlier drawing."""
        self.known = known
        self.evidence = replace(evidence, spec=evidence.spec.model_copy(update={"outputs": [output]}))
        self.name, self.tolerance = output.name, tolerance
        self.quantity = f"mean of {output.name}" if output.axis else output.name
        """What is drawn wherever one number stands for a run."""
        self.study = Study(self.evidence)
        self.disks = [law for law in evidence.spec.inputs if isinstance(law, Disk)]
        self.laws = dict(zip(self.study.space.names, self.study.space.laws, strict=True))
        self._disk_views: dict[str, analysis.DiskView] = {}

    @cached_property
    def indices(self) -> analysis.OutputIndices:
        return views.indices(self.evidence).outputs[self.name]

    @cached_property
    def effects(self) -> analysis.OutputEffects | None:
        return views.effects(self.evidence).outputs[self.name]

    @cached_property
    def ranking(self) -> list[str]:
        """The inputs, largest total index first; in their declared order while there is no fit."""
        return ranked(self.indices) or list(self.laws)

    @cached_property
    def stages(self) -> Stages:
        """The indices that the first results alone give. They take most of a drawing's time, and seldom change."""
        spec, completed, stages = self.evidence.spec, self.study.completed, {}
        for size in (size for size in views.HISTORY_RUNS if size < len(completed)):
            key = digest(repr((spec.surrogate, spec.initial_design, completed[:size])))
            found = self.known.get(key) or views.indices(Evidence(spec, completed[:size])).outputs[self.name]
            stages[key] = found.model_copy(update={"steps": None, "second": None, "warnings": []})
        return stages

    def disk(self, name: str) -> analysis.DiskView:
        if name not in self._disk_views:
            self._disk_views[name] = views.disk(self.evidence, name)
        return self._disk_views[name]

    def positions(self, name: str, values: list[Any]) -> Array:
        """Where an input's values lie along its axis."""
        law = self.laws[name]
        return np.array(values, float) if law.ordered else law.quantile(law.to_unit(values))

    def dress(self, axis: Axis, name: str) -> None:
        """Make `axis` the axis of an input: its name, its scale and its ticks."""
        law, across = self.laws[name], axis is axis.axes.xaxis
        axis.set_label_text(label(name, 46 if across else 32, self.laws))
        if not law.ordered:
            levels = law.to_values(law.quadrature(1)[0])
            shown = range(0, len(levels), -(-len(levels) // _LABELLED_LEVELS))
            room = max(5, 44 // len(shown)) if across else 10
            axis.set_ticks(shown, [shortened(str(levels[level]), room) for level in shown])
        elif law.periodic:
            quarters = 4 * law.quantile(np.array([0.25]))[0] * np.arange(5) / 4
            axis.set_ticks(quarters, quarter_turns(quarters[-1] > 7))
        elif any(self._is_logarithmic(it) for it in self.evidence.spec.inputs if it.name == name):
            (axis.axes.set_xscale if across else axis.axes.set_yscale)("log")
            plain_logarithms(axis)
        else:
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=bool(law.levels)))

    @staticmethod
    def _is_logarithmic(law: object) -> bool:
        return isinstance(law, LogUniform) and law.upper > 100 * law.lower


def quarter_turns(degrees: bool) -> list[str]:
    return ["0°", "90°", "180°", "270°", "360°"] if degrees else ["0", "π/2", "π", "3π/2", "2π"]


def plain_logarithms(axis: Axis) -> None:
    """Matplotlib's own labels for a logarithmic axis need the math text that is turned off."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 60 * low else (1,), numticks=6))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(float(value))))
    axis.set_minor_formatter(NullFormatter())
    axis.set_tick_params(which="minor", length=0)
