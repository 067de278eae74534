"""Run transactions off the event loop, and commit together the writes that wait on one campaign."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from copy import copy
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from fewruns.server.campaigns.ledger import Ledger
from fewruns_storage import Connection, Database, StorageError, campaigns

T = TypeVar("T")
_GROUP = 64


class _Write(NamedTuple):
    step: Callable[[Ledger], Any]
    done: asyncio.Future[Any]


class Transactions:
    def __init__(self, database: Database) -> None:
        self.database = database
        # Two pools, so that writes which wait for a lock never hold up a read.
        self._readers = ThreadPoolExecutor(8, "read")
        self._writers = ThreadPoolExecutor(8, "write")
        self._waiting: dict[str, list[_Write]] = {}
        self._committers: dict[str, asyncio.Task[None]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def read(self, step: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.database.reading() as connection:
                return step(connection)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def write(self, step: Callable[[Connection], T]) -> T:
        def run() -> T:
            with self.database.writing() as connection:
                return step(connection)

        return await asyncio.get_running_loop().run_in_executor(self._writers, run)

    async def change(self, name: str, step: Callable[[Ledger], T]) -> T:
        """Run `step` on the locked campaign, and return once its work is on disk.

        If it raises, none of its work is kept. It may run twice, so it must change nothing but the database.
        """
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(name, []).append(_Write(step, done))
        if name not in self._committers:
            self._committers[name] = asyncio.create_task(self._drain(name))
        return await done

    @asynccontextmanager
    async def exclusive(self, name: str) -> AsyncIterator[None]:
        """One holder at a time, among this server's requests and among replicas. It holds no transaction open."""
        async with self._locks.setdefault(name, asyncio.Lock()):
            while not (free := await asyncio.to_thread(self.database.try_lock, name)):
                await asyncio.sleep(0.05)
            try:
                yield
            finally:
                with suppress(StorageError):  # A lost connection has freed it already.
                    await asyncio.to_thread(free)

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.database.close()

    async def _drain(self, name: str) -> None:
        loop, waiting = asyncio.get_running_loop(), self._waiting[name]
        try:
            while group := waiting[:_GROUP]:
                del waiting[:_GROUP]
                outcomes = await loop.run_in_executor(self._writers, self._commit, name, group)
                for write, outcome in zip(group, outcomes, strict=True):
                    if not write.done.cancelled():
                        (write.done.set_exception if isinstance(outcome, Exception) else write.done.set_result)(outcome)
        finally:
            del self._committers[name], self._waiting[name]

    def _commit(self, name: str, group: list[_Write]) -> list[Any]:
        try:
            with self.database.writing() as connection:
                ledger = Ledger.open(connection, name, lock=True)
                before = copy(ledger.campaign)
                outcomes = [write.step(ledger) for write in group]
                campaigns.save(connection, ledger.campaign, before)
        except Exception as error:
            # A commit whose answer was lost may have gone through, so only the client may repeat that one.
            if len(group) == 1 or isinstance(error, StorageError):
                return [error] * len(group)
            return [self._commit(name, [write])[0] for write in group]
        return outcomes
