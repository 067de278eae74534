"""Stop the lease clock while no server is up, since workers cannot send heartbeats then."""

import asyncio
import time
from contextlib import suppress

from fewruns.server.campaigns.transactions import Transactions
from fewruns.server.logs import log
from fewruns_storage import Connection, StorageError, replies, runs, uptime

TICK = 2.0
OUTAGE = 3 * TICK
REPLY_SECONDS = 86_400


class Downtime:
    """Marks the database every TICK. A gap in the marks is a restart, a sleeping laptop or a database outage."""

    def __init__(self, transactions: Transactions) -> None:
        self._transactions = transactions
        self._marked = self._swept = 0.0

    async def start(self) -> None:
        await self._mark(outage=0)
        self._ticking = asyncio.create_task(self._tick())

    async def stop(self) -> None:
        self._ticking.cancel()
        with suppress(StorageError):
            await self._mark()

    async def catch_up(self) -> None:
        """Call before judging a lease expired."""
        if time.time() - self._marked > OUTAGE:
            await self._mark()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK)
            try:
                await self._mark()
            except StorageError as error:
                log.error("database unavailable", {"error": str(error)})

    async def _mark(self, outage: float = OUTAGE) -> None:
        def mark(connection: Connection) -> float:
            now = time.time()
            last = uptime.mark(connection, now)
            if now - last > outage:
                runs.extend_leases(connection, last, now)
            if now - self._swept > 3600:
                self._swept = now
                replies.forget(connection, last - REPLY_SECONDS)
            return now

        self._marked = await self._transactions.write(mark)
