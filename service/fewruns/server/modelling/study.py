"""A campaign's evidence as arrays, and the surrogates fitted to it."""

import hashlib
import json
from collections import OrderedDict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fewruns.schemas.analysis import Status
from fewruns.schemas.methods import Chaos, Kriging, SmolyakDesign
from fewruns.schemas.methods import Surrogate as Method
from fewruns.schemas.spec import CampaignSpec, Output
from fewruns.server.modelling.evidence import Evidence
from fewruns_designs.arrays import Array, Mask, Positions
from fewruns_designs.gp import GaussianModel, fit_spectral
from fewruns_designs.inputs import Space, space_of
from fewruns_designs.series import Series, bridged
from fewruns_designs.strategies.categories import Category, thin_categories
from fewruns_designs.strategies.history import History
from fewruns_designs.surrogate import Surrogate, varies

FEWEST_RUNS = 5
LARGEST_VALUE = 1e140
"""Beyond this a variance overflows. Such a value is a simulator's code for a failure."""
KEPT_FITS = 24

_fits: OrderedDict[bytes, Surrogate] = OrderedDict()


def space_for(spec: CampaignSpec) -> Space:
    return _space(json.dumps([law.model_dump() for law in spec.inputs]))


@lru_cache(maxsize=32)
def _space(inputs: str) -> Space:
    return space_of(json.loads(inputs))


@dataclass(frozen=True)
class Results:
    """One output's usable results, in an order that does not depend on how they arrived."""

    output: Output
    ids: Positions
    points: Array
    table: Array
    """(runs, usable steps). A scalar has one step."""
    steps: Mask
    """Which steps of the output's axis most runs have."""
    fewest: int

    @property
    def obstacle(self) -> Status | None:
        """Why there can be no fit, if there cannot."""
        if len(self.table) < self.fewest or not self.steps.any():
            return "too_few_runs"
        return None if varies(self.table).any() else "constant_output"


class Study:
    def __init__(self, evidence: Evidence) -> None:
        self.spec, self.memory, self.space = evidence.spec, evidence.memory, space_for(evidence.spec)
        self.completed = [run for run in evidence.runs if run.state == "completed"]
        points = self.space.from_rows([run.inputs for run in evidence.runs])
        states = np.array([run.state for run in evidence.runs], str)
        self.history = History(*(points[states == state] for state in ("completed", "pending", "failed")))
        self.learned: dict[str, Any] = dict(self.memory)
        """The memory, with what this study's own fits have found."""

    def thin(self, results: Results) -> list[Category]:
        """The categories of which an output has too few results."""
        finished = np.vstack([self.history.completed, self.history.failed])
        return list(thin_categories(self.space, results.points, finished)) if len(results.ids) else []

    @cached_property
    def results(self) -> list[Results]:
        return [self._results(output) for output in self.spec.outputs]

    def _results(self, output: Output) -> Results:
        width = len(output.axis or [0])
        blank = [None] * width if output.axis else None
        cells = [(run.outputs or {}).get(output.name) for run in self.completed]
        table = np.array([blank if cell is None else cell for cell in cells], float).reshape(-1, width)
        known = np.abs(table) < LARGEST_VALUE
        steps = known.sum(axis=0) > known.any(axis=1).sum() / 2
        table = bridged(np.where(known, table, np.nan)[:, steps])
        usable = np.flatnonzero(np.isfinite(table).all(axis=1) & steps.any())
        points = self.history.completed
        usable = usable[np.lexsort([*table[usable, :1].T, *points[usable].T])]
        ids = np.array([run.id for run in self.completed], np.intp)
        fewest = int(min(FEWEST_RUNS, self.space.size))
        return Results(output, ids[usable], points[usable], table[usable], steps, fewest)

    def models(self) -> list[tuple[Results, Surrogate | None]]:
        """The campaign's own surrogate of each output that can have one."""
        return [(results, None if results.obstacle else self.model(results)) for results in self.results]

    def model(self, results: Results, method: Method | None = None) -> Surrogate:
        method, name = method or self.spec.surrogate, results.output.name
        if results.output.axis is None:
            return self._fit(method, name, results.points, results.table[:, 0], plain=False)

        def fit(component: int, scores: Array) -> Surrogate:
            return self._fit(method, f"{name}[{component}]", results.points, scores, plain=True)

        return Series(self.space, results.points, results.table, fit)

    def _fit(self, method: Method, name: str, points: Array, values: Array, *, plain: bool) -> Surrogate:
        """A fit is a pure function of what is hashed here, so each process keeps its last few."""
        design, slot = self.spec.initial_design, f"{method.method}:{name}"
        level, memory = design.level if isinstance(design, SmolyakDesign) else None, self.memory.get(slot)
        choices = repr((self.spec.inputs, method, level, self.spec.seed, plain, memory))
        key = hashlib.sha256(choices.encode() + points.tobytes() + values.tobytes()).digest()
        if (model := _fits.pop(key, None)) is None:
            if isinstance(method, Chaos):
                from fewruns_designs.chaos import fit_chaos

                options, rng = method.model_dump(exclude={"method"}), np.random.default_rng(self.spec.seed)
                model = fit_chaos(self.space, points, values, level=level, rng=rng, **options)
            elif isinstance(method, Kriging):
                from fewruns_designs.gp.kriging import fit_kriging

                model = fit_kriging(self.space, points, values, memory=memory)
            else:
                model = fit_spectral(self.space, points, values, memory=memory, plain=plain)
        _fits[key] = model
        if len(_fits) > KEPT_FITS:
            _fits.popitem(last=False)
        if isinstance(model, GaussianModel):
            self.learned[slot] = model.memory
        return model
