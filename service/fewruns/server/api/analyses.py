"""Routes for what the results say. Each waits for a fit that covers every result acknowledged before it."""

from typing import Annotated, Any

from fastapi import Query, Response

from fewruns.schemas import analysis, limits
from fewruns.schemas.runs import Points
from fewruns.server.api.calls import CAMPAIGN, Reader, new_router
from fewruns.server.campaigns import analysing
from fewruns.server.campaigns.analysing import VIEWS
from fewruns.server.campaigns.backend import Call

router = new_router("Analyses")
_Wait = Annotated[float | None, Query(ge=0, le=limits.WAIT_SECONDS, description="Seconds, before a stale answer.")]


@router.get(CAMPAIGN + "/indices", response_model=analysis.Indices)
async def indices(call: Reader, wait: _Wait = None) -> Any:
    """Sobol indices with 95% intervals. `wait=0` answers at once, with `stale`."""
    body, _, stale = await analysing.cached(call, analysing.INDICES, wait=wait)
    if body is None:
        outputs = await call.read(lambda ledger: ledger.spec.outputs)
        blank = {output.name: analysis.OutputIndices(status="too_few_runs", runs=0) for output in outputs}
        return analysis.Indices(runs=0, stale=True, outputs=blank)
    return analysis.Indices.model_validate_json(body).model_copy(update={"stale": True}) if stale else _json(body)


@router.get(CAMPAIGN + "/effects", response_model=analysis.Effects)
async def effects(call: Reader) -> Response:
    """Main-effect curves and pair surfaces."""
    return await _view(call, "effects")


@router.get(CAMPAIGN + "/history", response_model=analysis.History)
async def history(call: Reader) -> Response:
    """The indices against the number of runs."""
    return await _view(call, "history")


@router.get(CAMPAIGN + "/distribution", response_model=analysis.Distribution)
async def distribution(call: Reader, threshold: Annotated[float | None, Query(allow_inf_nan=False)] = None) -> Response:
    """Each output's quantiles and histogram, and the probability that it passes `threshold`."""
    return await _view(call, "distribution", threshold)


@router.get(CAMPAIGN + "/disks/{input:path}", response_model=analysis.DiskView)
async def disk(call: Reader, input: str) -> Response:
    """The polar and Cartesian decompositions over a disk input, and its Shapley values."""
    return await _view(call, "disk", input)


@router.get(CAMPAIGN + "/coefficients", response_model=analysis.Coefficients)
async def coefficients(call: Reader) -> Response:
    """The terms of a polynomial chaos surrogate."""
    return await _view(call, "coefficients")


@router.get(CAMPAIGN + "/validation", response_model=analysis.Validation)
async def validation(call: Reader) -> Response:
    """Leave-one-out predictions beside the results."""
    return await _view(call, "validation")


@router.post(CAMPAIGN + "/predict", response_model=analysis.Predictions)
async def predict(call: Reader, body: Points) -> Response:
    """The surrogate's mean and standard deviation at each point."""
    return _json(await analysing.predict(call, body.points))


async def _view(call: Call, name: str, *arguments: Any) -> Response:
    return _json((await analysing.cached(call, f"{VIEWS}:{name}", *arguments)).body)


def _json(body: bytes | None) -> Response:
    return Response(body, media_type="application/json")
