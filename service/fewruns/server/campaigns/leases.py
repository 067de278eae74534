"""Leases decide who is offered a point. They never decide whether a result is kept."""

from dataclasses import replace

from pydantic_core import from_json

from fewruns.errors import LeaseLost
from fewruns.schemas.runs import Ask, Heartbeat, Lease, Release, RunView
from fewruns.server.campaigns.backend import Call
from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.campaigns.listing import view
from fewruns.server.campaigns.results import Outcome, settle
from fewruns_storage import runs


async def heartbeat(call: Call, run_id: int, request: Heartbeat) -> RunView:
    def step(ledger: Ledger) -> RunView:
        run = ledger.run(run_id)
        if run.lease_expires is None:
            raise LeaseLost(f"run {run_id} is {run.state} already, so there is no need to go on with it")
        current = request.attempt in (None, run.attempt)
        if current and run.lease_expires == runs.RELEASED:
            raise LeaseLost(f"run {run_id} was released; ask again")
        if current:
            run.lease_seconds = request.lease_seconds or run.lease_seconds
        # An earlier holder may be nearly done, so it goes on too, but it cannot cut the present lease short.
        expires = ledger.now + (run.lease_seconds or 0)
        run.lease_expires = expires if current else max(expires, run.lease_expires)
        runs.save(ledger.connection, run)
        return view(run)

    return await call.write(step)


async def release(call: Call, run_id: int, request: Release) -> RunView:
    def step(ledger: Ledger) -> RunView:
        run = ledger.run(run_id)
        if run.state == "pending" and request.attempt in (None, run.attempt):
            run.lease_expires = runs.RELEASED
            runs.save(ledger.connection, run)
        return view(run)

    return await call.write_once((run_id, request), RunView, step)


def grant(ledger: Ledger, run: runs.Run, request: Ask) -> Lease:
    run.attempt += 1
    run.worker, run.resume = request.worker, request.resume
    run.lease_seconds = request.lease_seconds or ledger.spec.lease_seconds
    run.lease_expires = ledger.now + run.lease_seconds
    return Lease.model_validate({**vars(run), "inputs": from_json(run.inputs)})


def reclaimable(ledger: Ledger, count: int) -> list[runs.Run]:
    """Up to `count` runs to offer again. On the way, fail those that have used up their attempts."""
    cap = ledger.spec.max_attempts
    while ledger.campaign.pending:
        lapsed = runs.lapsed(ledger.connection, ledger.campaign.id, ledger.now, count)
        spent = [run for run in lapsed if run.lease_expires != runs.RELEASED and run.expiries + 1 >= cap]
        if not spent:
            return lapsed
        for run in spent:
            outcome = Outcome(run.inputs, None, f"no result came before its lease expired, in {cap} attempts")
            settle(ledger, replace(run, expiries=cap), outcome, author=None)
    return []
