"""Each output's variation over one disk: radial and angular, or horizontal and vertical."""

from dataclasses import replace
from typing import cast

import numpy as np

from fewruns.errors import NotFound
from fewruns.schemas import methods
from fewruns.schemas.analysis import DiskMaps, DiskView, OutputDisk
from fewruns.schemas.spec import Output
from fewruns.server.modelling.study import Results, Study
from fewruns_designs.gp.disk import DiskModel
from fewruns_designs.gp.kriging import Kriging

RADII = np.arange(21) / 20
TURNS = np.arange(73) / 72
"""The last angle is the first again, so that a plot closes."""


def disk_view(study: Study, name: str) -> DiskView:
    """Both decompositions come from kriging, whatever the campaign's own surrogate."""
    if (disk := study.space.disks.get(name)) is None:
        known = ", ".join(map(repr, study.space.disks)) or "none"
        raise NotFound(f"there is no disk input named {name!r}; this campaign's disks are: {known}")
    return DiskView(
        radii=(disk.radius * RADII).tolist(),
        angles=np.linspace(0, disk.turn, len(TURNS)).tolist(),
        outputs={results.output.name: _described(study, name, results) for results in study.results},
    )


def _described(study: Study, name: str, results: Results) -> OutputDisk | None:
    if results.obstacle:
        return None
    # A series is described by its mean over the steps, which may be constant though the steps are not.
    results = replace(results, output=Output(name=results.output.name), table=results.table.mean(axis=1)[:, None])
    if results.obstacle:
        return None
    polar = DiskModel.polar(cast(Kriging, study.model(results, methods.Kriging())), name)
    cartesian = DiskModel.cartesian(study.space, name, results.points, results.table[:, 0])
    better = max(polar, cartesian, key=lambda it: it.model.q2)
    return OutputDisk(
        polar=_maps(polar, ("radial", "angular", "interaction")),
        cartesian=_maps(cartesian, ("horizontal", "vertical", "interaction")),
        shapley=dict(zip(("horizontal", "vertical"), better.shapley(), strict=True)),
    )


def _maps(model: DiskModel, names: tuple[str, ...]) -> DiskMaps:
    split = model.split(np.column_stack([np.repeat(RADII**2, len(TURNS)), np.tile(TURNS % 1, len(RADII))]))
    *terms, prediction, std = np.vstack([split.terms, *split.prediction]).reshape(-1, len(RADII), len(TURNS)).tolist()
    return DiskMaps(
        q2=model.model.q2,
        mean=split.mean,
        shares=dict(zip(names, split.shares.tolist(), strict=True)),
        explained=split.explained,
        terms=dict(zip(names, terms, strict=True)),
        prediction=prediction,
        std=std,
    )
