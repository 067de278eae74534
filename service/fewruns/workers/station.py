"""One turn: ask for a run, simulate it, and tell the result.

The whole turn happens where the simulator does. So a task that waits in a cluster's queue holds no lease, and a result
does not depend on the process that submitted the task being still there.
"""

import logging
import os
import socket
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from fewruns.client import Campaign, Client, Run
from fewruns.errors import FewrunsError
from fewruns.workers.simulator import Cancelled, Job, RunFailed, Shape, Simulator, in_background
from fewruns.workers.spool import Record, Spool

log = logging.getLogger("fewruns.workers")
BLIP_SECONDS = 2.0
"""How long a request is retried. The loop deals with longer outages."""


@dataclass(frozen=True)
class Assignment:
    """What a process needs in order to take turns."""

    id: str
    url: str
    token: str = field(repr=False)
    campaign: str
    uid: str
    shape: Shape
    simulator: Simulator
    lease_seconds: float


@dataclass
class Report:
    """What came of a turn. If there is a `record` and an `error`, the result is spooled but not delivered."""

    state: Literal["running", "waiting", "paused", "finished"] = "running"
    retry_after: float = 0
    record: Record | None = None
    seconds: float = 0
    error: FewrunsError | None = None


class Station:
    """One process's part in an assignment."""

    def __init__(self, assignment: Assignment, campaign: Campaign) -> None:
        self.assignment, self.campaign = assignment, campaign
        self.spool = Spool(campaign, assignment.uid)
        self._halted = False
        self._turns: dict[Future[None], tuple[Run, Job] | None] = {}

    def take_turn(self, key: str) -> Report:
        """`key` gets back the run of a turn that was cut short, as when Dask repeats a task whose worker died."""
        report, turn = Report(), Future[None]()
        self._turns[turn] = None
        try:
            worker = f"{socket.gethostname()}:{os.getpid()} {key}"
            batch = self.campaign.ask(worker=worker, resume=key, lease_seconds=self.assignment.lease_seconds)
            report.state, report.retry_after = batch.state, batch.retry_after or 0
            for run in batch:
                # A run that has been out before may have its result in the spool.
                if run.attempt == 1 or not self.spool.flush(run.id):
                    self._do(run, turn, report)
        except FewrunsError as error:
            report.error = error
        finally:
            del self._turns[turn]
            turn.set_result(None)
        return report

    def halt(self) -> None:
        """End the simulations and give their runs back. A result that is there already is still saved."""
        self._halted = True
        turns = self._turns.copy()
        held = {turn: it for turn, it in turns.items() if it}
        for _, job in held.values():
            job.cancel()
        releases = [in_background(partial(_release, run)) for run, _ in held.values()]
        if held:
            log.info("stopping, and giving back runs %s", ", ".join(str(run.id) for run, _ in held.values()))
        wait(held, self.assignment.simulator.seconds_to_stop)
        wait([*releases, *(turns.keys() - held.keys())], 1)
        wait(releases, BLIP_SECONDS)
        self.assignment.simulator.close()

    def _do(self, run: Run, turn: Future[None], report: Report) -> None:
        assignment, started = self.assignment, time.monotonic()
        job = Job(assignment.campaign, run.id, run.inputs, assignment.shape, assignment.token)
        self._turns[turn] = run, job
        record: dict[str, object] = {"id": run.id, "inputs": run.inputs}
        try:
            if self._halted:
                raise Cancelled
            with run.renewing(assignment.lease_seconds / 4, on_lost=partial(self._reconsider, job)):
                record["outputs"] = outputs = assignment.simulator(job)
            if None in outputs.values():
                job.afterwards.clear()  # Its files may show why.
        except RunFailed as failure:
            record["error"] = str(failure)
        except BaseException as error:
            _release(run)
            if isinstance(error, Cancelled):
                return
            raise
        report.record, report.seconds = record, time.monotonic() - started
        self.spool.send(self.spool.keep(record), record)
        for step in job.afterwards:
            step()

    def _reconsider(self, job: Job) -> None:
        """The lease is lost. If that is because the run counts as failed, a result would still be taken."""
        if self.campaign.inspect(job.id).state != "failed":
            job.cancel()


def _release(run: Run) -> None:
    with suppress(FewrunsError):  # The lease will expire instead.
        run.release(patience=0)


# By process too, since a forked one must not use its parent's connections. None once halted.
_stations: dict[tuple[int, str], Station | None] = {}


def station_for(assignment: Assignment, campaign: Campaign | None = None) -> Station | None:
    if (place := (os.getpid(), assignment.id)) not in _stations:
        if campaign is None:
            client = Client(assignment.url, assignment.token, patience=BLIP_SECONDS)
            campaign = Campaign(client.connection, assignment.campaign)
        _stations.setdefault(place, Station(assignment, campaign))  # Another thread may have been quicker.
    return _stations[place]


def take_turn(assignment: Assignment, key: str, number: int) -> Report:
    """The task that an executor runs. `number` keeps Dask from taking two turns for the same call."""
    station = station_for(assignment)
    return station.take_turn(key) if station else Report("waiting", retry_after=1)


def halt(assignment_id: str) -> None:
    if station := _stations.setdefault(place := (os.getpid(), assignment_id), None):
        _stations[place] = None
        station.halt()
