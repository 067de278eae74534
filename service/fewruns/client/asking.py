"""Ask for runs, and report their results."""

import os
import socket
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from fewruns.client.handle import CampaignHandle
from fewruns.client.run import Batch, Run
from fewruns.errors import FewrunsError, InvalidInput
from fewruns.schemas.runs import Offer, RunView

SHORT_LEASE_SECONDS = 300.0


class Asking(CampaignHandle):
    def ask(
        self,
        count: int = 1,
        *,
        worker: str | None = None,
        wait: float = 30,
        resume: str | None = None,
        lease_seconds: float | None = None,
    ) -> Batch:
        """Lease up to `count` runs. Nothing renews these leases unless you do."""
        worker = worker or f"{socket.gethostname()}:{os.getpid()}"
        body = {"count": count, "worker": worker, "wait": wait, "resume": resume, "lease_seconds": lease_seconds}
        return Batch(self, self._fetch(Offer, "POST", "/ask", json=body, timeout=wait + 60))

    def tell(
        self, run_id: int, outputs: Mapping[str, Any] | float, *, inputs: Mapping[str, Any] | None = None
    ) -> RunView:
        """Report a run's outputs by name. A campaign with one output also takes the bare value."""
        if not hasattr(outputs, "keys"):
            if len(self.spec.outputs) > 1:
                raise InvalidInput("the campaign has several outputs, so give a dict of them by name")
            outputs = {self.spec.outputs[0].name: outputs}
        return self._post(run_id, "result", {"outputs": dict(outputs), "inputs": inputs})  # type: ignore[arg-type]

    def fail(self, run_id: int, error: str | BaseException) -> RunView:
        """Report that a run gave no outputs. The design steers away from where runs fail."""
        text = error if isinstance(error, str) else f"{type(error).__name__}: {error}"
        return self._post(run_id, "result", {"error": text.encode(errors="replace").decode()})

    def heartbeat(
        self,
        run_id: int,
        *,
        attempt: int | None = None,
        lease_seconds: float | None = None,
        patience: float | None = None,
    ) -> RunView:
        """Renew a run's lease. Raises LeaseLost if the run has a result already."""
        return self._post(run_id, "heartbeat", {"attempt": attempt, "lease_seconds": lease_seconds}, patience)

    def release(self, run_id: int, *, attempt: int | None = None, patience: float | None = None) -> RunView:
        """Give a run back. With `attempt`, nothing happens if someone else holds it by now."""
        return self._post(run_id, "release", {"attempt": attempt}, patience)

    def __iter__(self) -> Iterator[Run]:
        """Runs, one at a time, until the campaign is finished.

        The lease is renewed while the loop's body runs. Leaving the loop gives an untold run back.
        """
        lease = min(SHORT_LEASE_SECONDS, self.spec.lease_seconds)
        while (batch := self.ask(lease_seconds=lease)).state != "finished":
            for run in batch:
                try:
                    with run.renewing(every=lease / 4):
                        yield run
                except GeneratorExit:
                    if not run.settled:
                        with suppress(FewrunsError, RuntimeError):  # The lease will expire instead.
                            run.release(patience=0)
                    raise
            time.sleep(batch.retry_after or 0)

    def _post(self, run_id: int, action: str, body: object, patience: float | None = None) -> RunView:
        return self._fetch(RunView, "POST", f"/runs/{run_id}/{action}", json=body, timeout=60, patience=patience)
