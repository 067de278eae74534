"""Where turns are taken: in this process's threads, or on an executor."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from fewruns.errors import FewrunsError, InvalidInput
from fewruns.workers.simulator import in_background
from fewruns.workers.station import Report


class Crew(NamedTuple):
    submit: Callable[..., Future[Report]]
    size: Callable[[], int]
    """How many turns it can take at once, just now."""
    crashes: tuple[type[Exception], ...] = ()
    """What a task raises if it keeps killing the process that runs it."""


@contextmanager
def hire(executor: Any, assignment_id: str) -> Iterator[Crew]:
    """`executor` is None, an Executor, or Dask's client, cluster or scheduler address."""
    if executor is None:
        yield Crew(lambda task, *arguments: in_background(partial(task, *arguments)), lambda: 1)
    elif isinstance(executor, str) or hasattr(executor, "scheduler"):
        try:
            from fewruns.workers.dask import dask_crew
        except ImportError as error:
            raise FewrunsError(f"{error}; install Dask with: pip install 'fewruns[dask]'") from None
        with dask_crew(executor, assignment_id) as crew:
            yield crew
    elif isinstance(executor, Executor):
        yield Crew(executor.submit, lambda: getattr(executor, "_max_workers", 1))
    else:
        raise InvalidInput(f"{executor!r} is neither a concurrent.futures executor nor a Dask client or cluster")
