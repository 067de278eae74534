"""Give runs as a table: all of them, or a worksheet of those to do."""

from collections.abc import Iterable, Sequence

from pydantic_core import from_json

from fewruns.schemas import limits
from fewruns.schemas.runs import Ask, Offer
from fewruns.schemas.tables import BENCH_SECONDS, Format, flatten
from fewruns.server.campaigns import asking
from fewruns.server.campaigns.backend import Call
from fewruns.server.campaigns.jobs import reference
from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import Database, runs


async def export(call: Call, format: Format) -> bytes:
    body: bytes = await call.backend.pool.run(reference(write_all), call.name, format)
    return body


async def worksheet(call: Call, request: Ask, format: Format) -> tuple[Offer, bytes]:
    """Lease runs for long enough to do them by hand. If the offer has none, the sheet is only its header."""
    if request.lease_seconds is None:
        usual = await call.read(lambda ledger: ledger.spec.lease_seconds)
        request = request.model_copy(update={"lease_seconds": max(usual, BENCH_SECONDS)})
    offer = await asking.ask(call, request)
    return offer, await worksheet_of(call, [run.id for run in offer.runs], format)


async def worksheet_of(call: Call, ids: Sequence[int] | None, format: Format) -> bytes:
    """A sheet of these runs, or else of every pending one. It leases nothing."""
    body: bytes = await call.backend.pool.run(reference(write_some), call.name, ids, format, urgent=True)
    return body


def write_all(database: Database, name: str, format: Format) -> bytes:
    """A job for the pool."""
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        return _write(ledger, runs.every(connection, ledger.campaign.id), format, with_state=True)


def write_some(database: Database, name: str, ids: Sequence[int] | None, format: Format) -> bytes:
    """A job for the pool."""
    with database.reading() as connection:
        ledger = Ledger.open(connection, name)
        chosen = runs.pending(connection, ledger.campaign.id, limits.RUNS) if ids is None else map(ledger.run, set(ids))
        return _write(ledger, sorted(chosen, key=lambda run: run.id), format, with_state=False)


def _write(ledger: Ledger, chosen: Iterable[runs.Run], format: Format, *, with_state: bool) -> bytes:
    from fewruns.server.tables.writing import tag, write_table

    spec, uid = ledger.spec, ledger.campaign.uid
    rows = (
        [
            tag(uid, run.id),
            *flatten(spec, from_json(run.inputs), from_json(run.outputs or "null")),
            run.error,
            *[run.state] * with_state,
        ]
        for run in chosen
    )
    return write_table(spec, rows, format, with_state=with_state)
