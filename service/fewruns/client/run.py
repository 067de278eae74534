"""A run that has been handed out, and its lease."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from fewruns.errors import FewrunsError, InvalidInput, LeaseLost
from fewruns.schemas.runs import Offer, RunView

if TYPE_CHECKING:
    from fewruns.client.asking import Asking


@dataclass(eq=False)
class Run:
    campaign: Asking = field(repr=False)
    id: int
    inputs: dict[str, Any]
    lease_expires: datetime
    attempt: int
    settled: bool = field(default=False, repr=False)  # Told, failed or released through this object.

    def tell(self, outputs: Mapping[str, Any] | float, *, inputs: Mapping[str, Any] | None = None) -> RunView:
        """Report the outputs, and the `inputs` really used if they differ. It returns once they are on disk."""
        self.settled = True
        try:
            return self.campaign.tell(self.id, outputs, inputs=inputs)
        except InvalidInput:
            self.settled = False
            raise

    def fail(self, error: str | BaseException) -> RunView:
        self.settled = True
        return self.campaign.fail(self.id, error)

    def heartbeat(self, *, lease_seconds: float | None = None, patience: float | None = None) -> None:
        """Renew the lease. Raises LeaseLost if someone else has finished the run."""
        renewed = self.campaign.heartbeat(self.id, attempt=self.attempt, lease_seconds=lease_seconds, patience=patience)
        self.lease_expires = renewed.lease_expires or self.lease_expires

    def release(self, *, patience: float | None = None) -> None:
        """Give the point back, for the next ask."""
        self.settled = True
        self.campaign.release(self.id, attempt=self.attempt, patience=patience)

    @contextmanager
    def renewing(self, every: float, on_lost: Callable[[], object] | None = None) -> Iterator[None]:
        """Send a heartbeat each `every` seconds, from a thread, while the block runs."""
        stop = threading.Event()

        def beat() -> None:
            while not stop.wait(every) and not self.settled:
                with suppress(FewrunsError):  # The next beat tries again.
                    try:
                        self.heartbeat(patience=every)
                    except LeaseLost:
                        if on_lost and not (self.settled or stop.is_set()):
                            on_lost()
                        return

        threading.Thread(target=beat, name=f"heartbeat {self.id}", daemon=True).start()
        try:
            yield
        finally:
            stop.set()


class Batch(list[Run]):
    """The runs of one ask. When it is empty, `state` says why."""

    def __init__(self, campaign: Asking, offer: Offer) -> None:
        super().__init__(Run(campaign, **dict(lease)) for lease in offer.runs)
        self.offer, self.state, self.reason, self.retry_after = offer, offer.state, offer.reason, offer.retry_after

    @property
    def runs(self) -> list[Run]:
        return list(self)
