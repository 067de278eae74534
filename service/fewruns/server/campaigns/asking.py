"""Hand out runs: those to resume, then those whose lease has lapsed, then new points from the queue."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from fewruns.errors import Conflict
from fewruns.schemas.runs import Ask, Offer
from fewruns.server.campaigns import leases, pacing, refilling
from fewruns.server.campaigns.backend import Call
from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import planned, runs

_WAITING = Offer(state="waiting", retry_after=1)


class _Outcome(NamedTuple):
    offer: Offer | None  # None while it is worth waiting for a plan.
    refill: bool = False


async def ask(call: Call, request: Ask, is_gone: Callable[[], Awaitable[bool]] | None = None) -> Offer:
    """`is_gone` tells whether the client has hung up, so that no run is leased to nobody."""
    backend, deadline = call.backend, time.monotonic() + request.wait
    await backend.downtime.catch_up()
    while True:
        patient = time.monotonic() < deadline
        offer, refill = await call.write(partial(_hand_out, call, request, patient))
        if offer and offer.runs:
            if refill:
                refilling.refill(call)
            return offer
        if offer and not refill:
            return offer
        backend.demand[call.name] += request.count
        planning = refilling.refill(call)
        try:
            await asyncio.wait([planning], timeout=max(deadline - time.monotonic(), 0))
        finally:
            planning.add_done_callback(lambda _: backend.demand.subtract({call.name: request.count}))
        if planning.done():
            planning.result()
        if offer or (is_gone and await is_gone()):
            return _WAITING


def _hand_out(call: Call, request: Ask, patient: bool, ledger: Ledger) -> _Outcome:
    campaign = ledger.campaign
    if replay := call.recall(ledger, request, Offer):
        return _Outcome(replay)
    if campaign.archived:
        raise Conflict(f"the campaign {campaign.name!r} is archived; restore it to go on")
    if ledger.verdict_is_old:
        return _Outcome(None if patient else _WAITING, refill=True)
    if campaign.converged or campaign.paused:
        return _Outcome(_nothing(ledger))

    again = runs.resumable(ledger.connection, campaign.id, request.resume, request.count) if request.resume else []
    fresh = []
    if not again:
        again = leases.reclaimable(ledger, request.count)
        pacing.drop_stale(ledger)
        wanted = min(request.count - len(again), ledger.allowance)
        short = not campaign.designed or (campaign.queued < wanted and ledger.can_plan)
        if short and patient:
            return _Outcome(None, refill=True)
        pacing.note_crowd(ledger)
        fresh = _take_queued(ledger, wanted) if campaign.designed else []
        if not (again or fresh):
            return _Outcome(_nothing(ledger), refill=short)
        for run in again:
            run.expiries += run.lease_expires != runs.RELEASED

    granted = [leases.grant(ledger, run, request) for run in again + fresh]
    for run in again:
        runs.save(ledger.connection, run)
    runs.add(ledger.connection, fresh)
    offer = call.remember(ledger, request, Offer(state="running", runs=granted))
    return _Outcome(offer, refill=refilling.is_due(ledger, 0))


def _take_queued(ledger: Ledger, count: int) -> list[runs.Run]:
    campaign = ledger.campaign
    points = planned.take(ledger.connection, campaign.id, count) if count and campaign.queued else []
    fresh = [
        runs.Run(campaign.id, run_id, "pending", "design" if seen is None else "strategy", inputs, ledger.now)
        for run_id, (_, inputs, seen) in enumerate(points, campaign.runs + 1)
    ]
    campaign.queued -= len(fresh)
    campaign.pending += len(fresh)
    campaign.issued += len(fresh)
    return fresh


def _nothing(ledger: Ledger) -> Offer:
    if ledger.reason:
        return Offer(state="finished", reason=ledger.reason)
    return Offer(state="paused", retry_after=5) if ledger.campaign.paused else _WAITING
