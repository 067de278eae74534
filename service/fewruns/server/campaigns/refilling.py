"""Refill a campaign's queue: plan in a fit process, then store the plan if it still applies."""

import asyncio
import time
from dataclasses import dataclass

from fewruns.server.campaigns import pacing
from fewruns.server.campaigns.analysing import INDICES, cache_key
from fewruns.server.campaigns.backend import Call
from fewruns.server.campaigns.jobs import gather, reference
from fewruns.server.campaigns.ledger import Ledger, encode
from fewruns_storage import Database, campaigns, fits, planned, runs


@dataclass
class _Refill:
    basis: campaigns.Campaign  # The campaign as the plan saw it.
    points: list[str]
    memory: str | None = None  # None for an initial design.
    converged: bool = False
    exhausted: bool = False
    indices: fits.Fit | None = None


def refill(call: Call) -> asyncio.Task[None]:
    """Start planning, or join the planning that is under way."""
    backend, key = call.backend, f"plan {call.name}"

    async def work() -> None:
        async with backend.transactions.exclusive(key):
            if made := await backend.pool.run(reference(plan), call.name, backend.demand[call.name], urgent=True):
                await call.write(lambda ledger: _store(ledger, made))

    return backend.share(key, work)


def is_due(ledger: Ledger, wanted: int) -> bool:
    campaign = ledger.campaign
    if not campaign.designed or ledger.verdict_is_old:
        return True
    return ledger.can_plan and (campaign.queued < wanted or pacing.is_running_low(ledger))


def plan(database: Database, name: str, wanted: int) -> _Refill | None:
    """A job for the pool. It finds nothing to do if another replica has just planned."""
    from fewruns.server.modelling import planning

    started = time.time()
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        if not is_due(ledger, wanted):
            return None
        campaign = ledger.campaign
        evidence = gather(ledger, with_queue=campaign.designed)
        size = pacing.plan_size(ledger, wanted)
        design_done = not (planned.has_design(connection, campaign.id) or runs.awaits_design(connection, campaign.id))
    if not campaign.designed:
        return _Refill(campaign, [encode(point) for point in planning.initial_points(evidence)])
    made = planning.propose(evidence, size, campaign.batches)
    converged = made.converged and design_done
    points = [] if converged else [encode(point) for point in made.points]
    result = _Refill(campaign, points, encode(made.memory), converged, len(made.points) < size)
    if made.indices is not None:
        body = made.indices.model_dump_json().encode()
        result.indices = fits.Fit(campaign.revision, body, time.time() - started, time.time())
    return result


def _store(ledger: Ledger, made: _Refill) -> None:
    connection, campaign, basis = ledger.connection, ledger.campaign, made.basis
    if (campaign.uid, campaign.batches) != (basis.uid, basis.batches):
        return
    campaign.batches += 1
    if made.memory is None:
        planned.clear(connection, campaign.id)
        planned.append(connection, campaign.id, made.points, seen=None)
        campaign.queued, campaign.designed = len(made.points), True
        return
    # Points that went stale meanwhile were counted as taken, so a finite space may have room after all.
    campaign.exhausted = made.exhausted and campaign.issued + campaign.queued == basis.issued + basis.queued
    campaign.converged, campaign.judged = made.converged, basis.revision
    if made.converged:
        ledger.drop_proposals()
    campaign.queued += len(made.points)
    planned.append(connection, campaign.id, made.points, seen=basis.results)
    campaigns.redefine(connection, campaign.id, memory=made.memory)
    if made.indices:
        kept = fits.find(connection, campaign.id, cache_key(INDICES))
        if not kept or kept.revision <= made.indices.revision:
            fits.put(connection, campaign.id, cache_key(INDICES), made.indices)
