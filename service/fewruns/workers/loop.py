"""Keep turns going until the campaign is finished."""

import logging
import math
import secrets
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

from fewruns.client import Campaign
from fewruns.client.asking import SHORT_LEASE_SECONDS
from fewruns.client.connection import OUTAGE_SECONDS
from fewruns.client.handle import CampaignHandle
from fewruns.errors import FewrunsError, InvalidInput, Unavailable
from fewruns.workers.crews import Crew, hire
from fewruns.workers.function import Function
from fewruns.workers.outages import Contact
from fewruns.workers.signals import exiting_on_signals
from fewruns.workers.simulator import Simulator, SimulatorError, shape_of
from fewruns.workers.spool import Spool
from fewruns.workers.station import BLIP_SECONDS, Assignment, Report, Station, halt, station_for, take_turn

log = logging.getLogger("fewruns.workers")
_TICK = 0.5
_LATER_STREAK = 4  # Once a run has worked, it takes this many times more failures in a row to give up.


@dataclass(frozen=True)
class Limits:
    jobs: int | None = None
    max_runs: int | None = None
    give_up_after: int = 5

    def __post_init__(self) -> None:
        if (self.jobs is not None and self.jobs < 1) or self.give_up_after < 1:
            raise InvalidInput("jobs and give_up_after must be 1 or more")


def work(
    handle: CampaignHandle,
    simulator: Simulator | Callable[..., Any],
    limits: Limits,
    *,
    executor: Any = None,
    lease_seconds: float | None = None,
    on_result: Callable[[Report], object] = lambda report: None,
) -> None:
    """See `Campaign.run`."""
    status, connection = handle.status(), copy(handle.connection)
    patience = OUTAGE_SECONDS if connection.patience is None else connection.patience
    connection.patience = min(BLIP_SECONDS, patience)
    assignment = Assignment(
        secrets.token_hex(4),
        connection.url,
        connection.token,
        status.name,
        status.uid,
        shape_of(status.spec),
        simulator if isinstance(simulator, Simulator) else Function(simulator),
        lease_seconds or min(SHORT_LEASE_SECONDS, status.spec.lease_seconds),
    )
    station = station_for(assignment, Campaign(connection, status.name))
    assert station
    with exiting_on_signals():
        try:
            if send_spooled(station.spool):
                status = handle.status()
            assignment.simulator.check(status.spec)
            if status.state != "finished":
                with hire(executor, assignment.id) as crew:
                    _Loop(station, crew, limits, Contact(station.spool, patience), on_result).run()
                with suppress(Unavailable):
                    send_spooled(station.spool)
        finally:
            halt(assignment.id)
            if left := len(station.spool.waiting()):
                advice = f"The next worker sends them, as does `fewruns work {status.name} --send`"
                log.warning("undelivered results: %d, kept in %s. %s", left, station.spool.directory, advice)


def send_spooled(spool: Spool) -> int:
    if sent := spool.flush():
        log.info("results sent from the spool: %d", sent)
    return sent


class _Loop:
    """An error stops new turns only. Runs that are under way go on to their results, unless a signal comes."""

    def __init__(
        self, station: Station, crew: Crew, limits: Limits, contact: Contact, on_result: Callable[[Report], object]
    ) -> None:
        self.station, self.crew, self.limits, self.contact, self.on_result = station, crew, limits, contact, on_result
        self.turns: dict[Future[Report], str] = {}
        self.done: SimpleQueue[Future[Report]] = SimpleQueue()
        self.numbers = count(1)
        self.cut_short: list[str] = []  # The keys of turns that may have left a run leased.
        self.runs_left = math.inf if limits.max_runs is None else limits.max_runs
        self.failures: list[str] = []  # Since the last run that worked.
        self.most_failures = limits.give_up_after
        self.finished, self.not_before = False, 0.0
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            while self.turns or self._wants_more():
                try:
                    self._step()
                except Exception as error:
                    if self.turns and not self.error:
                        log.warning("stopping once the runs under way have ended: %s", error or repr(error))
                    self.error = self.error or error
        finally:
            for turn in self.turns:
                turn.cancel()
        if self.error:
            raise self.error
        if len(self.failures) >= self.most_failures:
            raise SimulatorError(
                f"{len(self.failures)} runs in a row failed, so the worker stopped to save the budget. "
                f"The last one: {self.failures[-1]}"
            )

    def _wants_more(self) -> bool:
        # Failures are often quicker than results, so a run still under way may yet end their streak.
        return not (self.finished or self.error) and self.runs_left > 0 and len(self.failures) < self.most_failures

    def _step(self) -> None:
        if self._wants_more() and time.monotonic() >= self.not_before and self.contact.is_up(idle=not self.turns):
            self._launch()
        with suppress(Empty):
            turn = self.done.get(timeout=_TICK)
            report = self._report_of(turn, key := self.turns.pop(turn))
            if report.error:
                self.cut_short.append(key)
            self._take(report)

    def _launch(self) -> None:
        assignment = self.station.assignment
        while len(self.turns) < min(self.limits.jobs or self.crew.size(), self.runs_left):
            number = next(self.numbers)
            key = self.cut_short.pop() if self.cut_short else f"{assignment.id}.{number}"
            turn = self.crew.submit(take_turn, assignment, key, number)
            self.turns[turn] = key
            turn.add_done_callback(self.done.put)

    def _report_of(self, turn: Future[Report], key: str) -> Report:
        try:
            return turn.result()
        except self.crew.crashes as crash:
            campaign = self.station.campaign
            for run in campaign.runs():
                if run.state == "pending" and (run.worker or "").endswith(f" {key}"):
                    error = f"the run kept killing the process that did it\n{crash}"
                    campaign.fail(run.id, error)
                    return Report(record={"id": run.id, "inputs": run.inputs, "error": error})
            return Report()
        except FewrunsError:
            raise
        except CancelledError:
            raise FewrunsError("the executor dropped its tasks, as Dask does when its scheduler is gone") from None
        except Exception as error:
            raise FewrunsError(f"a run's task broke down: {error!r}") from error

    def _take(self, report: Report) -> None:
        if record := report.record:
            if report.error:
                self.station.spool.keep(record)  # The turn's own spool may be on a disk that only its node has.
            self.runs_left -= 1
            if "error" in record:
                self.failures.append(record["error"])
                log.warning("run %d failed: %s", record["id"], record["error"].partition("\n")[0])
            else:
                self.failures, self.most_failures = [], _LATER_STREAK * self.limits.give_up_after
                if missing := [name for name, value in record["outputs"].items() if value is None]:
                    log.warning("run %d gave no usable value for %s", record["id"], ", ".join(missing[:10]))
            self.on_result(report)
        self.finished |= report.state == "finished"
        self.not_before = time.monotonic() + report.retry_after
        self.contact.note(report.error)
        if report.error and not isinstance(report.error, Unavailable):
            raise report.error
