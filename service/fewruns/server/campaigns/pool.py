"""The processes that fit models. One that crashes or hangs is replaced, and no other job notices."""

import asyncio
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from typing import Any

from fewruns.errors import Unavailable
from fewruns.server.campaigns import jobs
from fewruns.server.logs import log
from fewruns.server.metrics import Metrics

_RETRY_AFTER = 5


class _Process:
    def __init__(self, location: str) -> None:
        # A fork server imports the numerics once, so that each further process starts at once and shares them.
        if "forkserver" in multiprocessing.get_all_start_methods():
            context: Any = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload([jobs.__name__, *jobs.NUMERICS])
        else:
            context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=jobs.serve, args=(theirs, location), daemon=True)
        self.process.start()
        theirs.close()

    def call(self, job: str, arguments: tuple[Any, ...], timeout: float) -> Any:
        self.pipe.send((job, arguments))
        if not self.pipe.poll(timeout):
            raise TimeoutError
        return self.pipe.recv()

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


class Pool:
    def __init__(self, location: str, size: int, timeout: float, metrics: Metrics) -> None:
        self._location, self._timeout, self._metrics = location, timeout, metrics
        self._threads = ThreadPoolExecutor(size, "fit")
        self._unhurried = asyncio.Semaphore(size - 1)
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []  # A stack: the process used last has the latest model in memory.
        self._closed = False

    def warm(self) -> None:
        self._threads.submit(lambda: self._idle.append(self._start()))

    async def run(self, job: str, *arguments: Any, urgent: bool = False) -> Any:
        """Call `job`, given as "module:function", with the database and `arguments`, in another process.

        One process is kept for `urgent` jobs, which are those that a simulator is waiting for.
        """
        async with nullcontext() if urgent else self._unhurried:
            outcome = await asyncio.get_running_loop().run_in_executor(self._threads, self._run, job, arguments)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        self._closed = True
        for process in list(self._all):
            process.process.kill()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _start(self) -> _Process:
        process = _Process(self._location)
        self._all.add(process)
        return process

    def _run(self, job: str, arguments: tuple[Any, ...]) -> Any:
        name = job.partition(":")[2]
        for _ in range(2):
            process, started = self._take(), time.monotonic()
            try:
                outcome = process.call(job, arguments, self._timeout)
            except (EOFError, OSError) as error:
                self._all.discard(process)
                process.kill()
                if self._closed:
                    return Unavailable("the server is shutting down", retry_after=_RETRY_AFTER)
                cause = "hung" if isinstance(error, TimeoutError) else "crashed"
                self._metrics.restarts.labels(cause).inc()
                log.error("fit process lost", {"job": name, "cause": cause})
            else:
                self._idle.append(process)
                self._metrics.jobs.labels(name).observe(time.monotonic() - started)
                return outcome
        return Unavailable(f"the fit {cause}, and was restarted; every result is safe", retry_after=_RETRY_AFTER)

    def _take(self) -> _Process:
        while True:
            try:
                process = self._idle.pop()
            except IndexError:
                return self._start()
            if process.process.is_alive():
                return process
            self._all.discard(process)
