"""The seam between the loop and whatever computes a run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Thread
from typing import Any, TypeVar

from fewruns.errors import FewrunsError
from fewruns.schemas.base import Value
from fewruns.schemas.runs import Outputs
from fewruns.schemas.spec import CampaignSpec

T = TypeVar("T")
Shape = Mapping[str, int | None]
"""The outputs by name: the length of a series, or None for a number."""


class SimulatorError(FewrunsError):
    """The simulator cannot be used at any point. The worker gives its run back, and stops."""

    code = "simulator"


class RunFailed(Exception):
    """This point has no outputs. The first line of the text says why, and the rest is the end of the log."""

    def __init__(self, reason: str, log: str = "") -> None:
        # Both fit in the 10,000 characters that the server keeps.
        super().__init__(f"{reason[:1000]}\n{log[-8000:]}".strip().encode(errors="replace").decode())


class Cancelled(Exception):
    """The run was ended from outside, which says nothing about its point."""


@dataclass(eq=False)
class Job:
    """One run, as a simulator sees it."""

    campaign: str
    id: int
    inputs: dict[str, Value]
    shape: Shape
    token: str = field(default="", repr=False)
    """To keep from the simulator."""
    afterwards: list[Callable[[], object]] = field(default_factory=list)
    """Called once the result is safe."""
    _cancelled: Future[Any] = field(default_factory=Future)

    def cancel(self) -> None:
        with suppress(InvalidStateError):
            self._cancelled.set_result(None)

    def pause(self, seconds: float) -> None:
        """Sleep, but raise Cancelled as soon as the job is."""
        if wait([self._cancelled], seconds).done:
            raise Cancelled

    def wait_for(self, blocking: Callable[[], T], timeout: float | None) -> T:
        """What `blocking` returns, unless the job is cancelled or runs out of time first."""
        outcome = in_background(blocking)
        wait([outcome, self._cancelled], timeout, FIRST_COMPLETED)
        if outcome.done():
            return outcome.result()
        self.pause(0)
        raise RunFailed(f"timed out after {timeout:g} s")


class Simulator(ABC):
    """Named inputs to named outputs. It is called from several threads at once, and pickled to reach a cluster."""

    seconds_to_stop = 15.0
    """How long to wait for a cancelled job."""

    @abstractmethod
    def check(self, spec: CampaignSpec) -> None:
        """Raise SimulatorError if no run of this campaign could work."""

    @abstractmethod
    def __call__(self, job: Job) -> Outputs:
        """The outputs, of which one at least has a value. Otherwise raise RunFailed, Cancelled or SimulatorError."""

    def close(self) -> None:  # noqa: B027
        """End whatever was kept between runs."""


def shape_of(spec: CampaignSpec) -> Shape:
    return {output.name: len(output.axis) if output.axis else None for output in spec.outputs}


def in_background(call: Callable[[], T]) -> Future[T]:
    """Run `call` in a thread that, unlike a ThreadPoolExecutor's, does not hold up the program's exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome
