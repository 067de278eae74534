"""Wait for a server that has gone away, and send it what it missed."""

import logging
import time

from fewruns.errors import FewrunsError, Unavailable
from fewruns.workers.spool import Spool

log = logging.getLogger("fewruns.workers")
_STRIKES = 3


class Contact:
    """Whether the server answers, as the turns and the loop itself find."""

    def __init__(self, spool: Spool, patience: float) -> None:
        self._spool, self._patience = spool, patience
        self._lost: tuple[float, Unavailable] | None = None
        self._confirmed = False  # The loop cannot reach the server either.
        self._strikes: int | None = 0  # Times that only the turns could not. None once a turn has reached it.

    def note(self, error: FewrunsError | None) -> None:
        """Take note of how a turn went."""
        if not isinstance(error, Unavailable):
            self._strikes = None
        elif not self._lost:
            log.warning("%s; runs go on, and their results are kept until it answers", error)
            self._lost, self._confirmed = (time.monotonic(), error), False

    def is_up(self, *, idle: bool) -> bool:
        """After an outage, flush the spool. Patience runs out only when the worker is `idle`."""
        if not self._lost:
            return True
        since, first_error = self._lost
        try:
            self._spool.campaign.status()
            self._spool.flush()
        except Unavailable:
            self._confirmed = True
            if idle and time.monotonic() - since > self._patience:
                raise
            return False
        self._lost = None
        if self._confirmed:
            log.warning("the server answers again")
        elif self._strikes is not None:
            self._strikes += 1
            if self._strikes >= _STRIKES:
                raise Unavailable(
                    f"the server answers here, but not where the runs are done: {first_error}. "
                    "Start it with a --host that the nodes can reach, and put that address in FEWRUNS_URL."
                )
        return True
