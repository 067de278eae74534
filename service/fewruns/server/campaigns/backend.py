"""What the use cases work with, and one request's handle on it."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel

from fewruns.errors import InvalidInput
from fewruns.server.campaigns.downtime import Downtime
from fewruns.server.campaigns.ledger import Ledger
from fewruns.server.campaigns.pool import Pool
from fewruns.server.campaigns.transactions import Transactions
from fewruns.server.logs import log
from fewruns.server.metrics import Metrics
from fewruns_storage import replies

T = TypeVar("T")
Answer = TypeVar("Answer", bound=BaseModel)


@dataclass
class Backend:
    transactions: Transactions
    pool: Pool
    downtime: Downtime
    metrics: Metrics
    admin_digest: str
    demand: Counter[str] = field(default_factory=Counter)  # For each campaign, the points that asks are waiting for.
    _flights: dict[str, asyncio.Task[Any]] = field(default_factory=dict)

    def share(self, key: str, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        """Start `work` in the background, unless work under this key is going on already."""
        if key not in self._flights or self._flights[key].done():
            self._flights[key] = asyncio.create_task(work(), name=key)
            self._flights[key].add_done_callback(self._landed)
        return self._flights[key]

    async def close(self) -> None:
        for task in self._flights.values():
            task.cancel()
        await asyncio.gather(*self._flights.values(), return_exceptions=True)
        self.pool.close()
        await self.downtime.stop()
        self.transactions.close()

    def _landed(self, task: asyncio.Task[Any]) -> None:
        if self._flights.get(task.get_name()) is task:
            del self._flights[task.get_name()]
        if not task.cancelled() and (error := task.exception()):
            log.info("background work failed", {"work": task.get_name(), "error": str(error)})


@dataclass(frozen=True)
class Call:
    """A permitted request about the campaign `name`. `key` is its idempotency key."""

    backend: Backend
    name: str
    author: str
    key: str | None = None

    async def read(self, step: Callable[[Ledger], T]) -> T:
        return await self.backend.transactions.read(lambda connection: step(Ledger.open(connection, self.name)))

    async def write(self, step: Callable[[Ledger], T]) -> T:
        return await self.backend.transactions.change(self.name, step)

    async def write_once(self, request: object, kind: type[Answer], step: Callable[[Ledger], Answer]) -> Answer:
        """Like `write`, but a retry under the same idempotency key gets the first answer and changes nothing."""
        return await self.write(lambda it: self.recall(it, request, kind) or self.remember(it, request, step(it)))

    def recall(self, ledger: Ledger, request: object, kind: type[Answer]) -> Answer | None:
        if not self.key or not (kept := replies.find(ledger.connection, ledger.campaign.id, self._scoped_key)):
            return None
        if kept.request != digest(repr(request)):
            raise InvalidInput("this Idempotency-Key was used for a different request; give each request its own")
        return kind.model_validate_json(kept.body)

    def remember(self, ledger: Ledger, request: object, answer: Answer) -> Answer:
        if self.key:
            reply = replies.Reply(digest(repr(request)), answer.model_dump_json(), ledger.now)
            replies.add(ledger.connection, ledger.campaign.id, self._scoped_key, reply)
        return answer

    @property
    def _scoped_key(self) -> str:
        return f"{self.author} {self.key}"


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()
