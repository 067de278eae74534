"""Take turns on a Dask cluster."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import distributed

from fewruns.errors import Unavailable
from fewruns.workers.crews import Crew
from fewruns.workers.station import halt

log = logging.getLogger("fewruns.workers")


class _Halter(distributed.WorkerPlugin):
    """Dask cannot interrupt a task. But it tears a plugin down when that is removed, and when a worker closes."""

    def __init__(self, assignment_id: str) -> None:
        self.assignment_id, self.name = assignment_id, f"fewruns-{assignment_id}"

    async def teardown(self, worker: distributed.Worker) -> None:
        await asyncio.to_thread(halt, self.assignment_id)


@contextmanager
def dask_crew(target: Any, assignment_id: str) -> Iterator[Crew]:
    """`target` is a client, a cluster, a scheduler's address, or the path of its scheduler file."""
    with ExitStack() as stack:
        client: Any = target if isinstance(target, distributed.Client) else stack.enter_context(_connect(target))

        @lru_cache(maxsize=1)
        def threads(_second: int) -> int:
            return max(1, sum(client.nthreads().values()))

        if not client.nthreads():
            log.warning("waiting for Dask's workers to start")
        client.register_plugin(halter := _Halter(assignment_id))
        try:
            submit = client.get_executor(pure=False).submit
            yield Crew(submit, lambda: threads(int(time.monotonic())), (distributed.KilledWorker,))
        finally:
            with suppress(Exception):  # With the scheduler gone, workers close by themselves.
                client.unregister_worker_plugin(halter.name)


def _connect(target: Any) -> Any:
    is_file = isinstance(target, str) and Path(target).is_file()
    connect: Any = distributed.Client
    try:
        return connect(**{"scheduler_file" if is_file else "address": target}, set_as_default=False)
    except (OSError, ValueError) as error:
        raise Unavailable(f"cannot reach the Dask scheduler {target}: {error}") from None
