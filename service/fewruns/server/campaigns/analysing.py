"""Compute any view of a campaign in a fit process, once for each revision of its data."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any, NamedTuple

from pydantic import BaseModel

from fewruns.errors import InvalidInput
from fewruns.schemas.base import Value
from fewruns.server.campaigns import jobs
from fewruns.server.campaigns.backend import Call
from fewruns.server.campaigns.checking import check_inputs
from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.modelling.evidence import Evidence
from fewruns_storage import StorageError, fits

VIEWS = "fewruns.server.modelling.views"
INDICES = f"{VIEWS}:indices"
_VERSION = version("fewruns")


class Cached(NamedTuple):
    body: bytes | None  # None if there has been no fit yet, and `wait` ran out.
    revision: int | None
    stale: bool


def cache_key(function: str, *arguments: Any) -> str:
    return f"{_VERSION} {function}{arguments!a}"


async def cached(call: Call, function: str, *arguments: Any, wait: float | None = None) -> Cached:
    """What `function(evidence, *arguments)` gives for data that holds every result acknowledged so far.

    `function` is "module:name", so that the server never imports it; it returns a pydantic model, text or bytes.
    After `wait` seconds the answer is the last one known, marked stale, and the work goes on in the background.
    """
    key = cache_key(function, *arguments)
    deadline = None if wait is None else time.monotonic() + wait
    needed, fit = await call.read(lambda ledger: _look_up(ledger, key))
    while not fit or fit.revision < needed:
        if wait == 0 and fit and _is_resting(fit):
            break
        work = call.backend.share(f"{call.name} {key}", partial(_refresh, call, key, function, arguments, needed))
        await asyncio.wait([work], timeout=None if deadline is None else max(0, deadline - time.monotonic()))
        if not work.done():
            break
        fit = work.result()
        if fit.revision < needed:  # It began too early, or the campaign has been erased and made anew.
            needed = min(needed, await call.read(lambda ledger: ledger.campaign.revision))
    return Cached(fit.body, fit.revision, fit.revision < needed) if fit else Cached(None, None, True)


async def predict(call: Call, points: list[dict[str, Value]]) -> bytes:
    return (await uncached(call, jobs.reference(_predict), points)).body


def _predict(evidence: Evidence, points: list[dict[str, Value]]) -> BaseModel:
    from fewruns.server.modelling import views

    checked = []
    for index, point in enumerate(points):
        try:
            checked.append(check_inputs(evidence.spec, point))
        except InvalidInput as error:
            raise InvalidInput.listing([replace(fault, field=f"points[{index}]") for fault in error.faults]) from None
    return views.predict(evidence, checked)


async def uncached(call: Call, function: str, *arguments: Any) -> fits.Fit:
    fit: fits.Fit = await call.backend.pool.run(jobs.reference(jobs.view), call.name, function, arguments)
    return fit


def _look_up(ledger: Ledger, key: str) -> tuple[int, fits.Fit | None]:
    return ledger.campaign.revision, fits.find(ledger.connection, ledger.campaign.id, key)


def _is_resting(fit: fits.Fit) -> bool:
    """Someone who only watches a busy campaign keeps a fit process working a tenth of the time, not all of it."""
    return time.time() - fit.finished_at < min(9 * fit.seconds, 30)


async def _refresh(call: Call, key: str, function: str, arguments: tuple[Any, ...], needed: int) -> fits.Fit:
    async with call.backend.transactions.exclusive(f"{call.name} {key}"):
        uid, (_, kept) = await call.read(lambda ledger: (ledger.campaign.uid, _look_up(ledger, key)))
        if kept and kept.revision >= needed:
            return kept  # Another replica has just made it.
        fit = await uncached(call, function, *arguments)

        def keep(ledger: Ledger) -> fits.Fit:
            _, kept = _look_up(ledger, key)
            if kept and kept.revision >= fit.revision:
                return kept
            if ledger.campaign.uid == uid:
                fits.put(ledger.connection, ledger.campaign.id, key, fit)
            return fit

        with suppress(StorageError):  # A full disk must not hide the indices.
            return await call.write(keep)
        return fit
