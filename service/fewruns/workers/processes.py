"""Start a program so that it ends with all that it has started, even if this process is killed."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

import psutil

from fewruns.workers.simulator import Job, RunFailed, SimulatorError

_Stream = IO[bytes] | int | None
_SECONDS_TO_OBEY = 5.0
# `read` fails when the pipe closes with nothing sent, which only this process's death does.
_GUARD = 'read dismissed || kill -s KILL -- "-$0"'


class ProcessGroup:
    def __init__(
        self, words: Sequence[str], directory: Path, token: str, stdin: _Stream, stdout: _Stream, stderr: _Stream
    ) -> None:
        environment = {name: it for name, it in os.environ.items() if it != token and not name.startswith("FEWRUNS_")}
        environment["PWD"] = str(directory)
        try:
            self.leader = subprocess.Popen(
                words, cwd=directory, env=environment, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
            )
        except OSError as error:
            raise SimulatorError(f"cannot start {words[0]}: {error.strerror}") from None
        guard = ["/bin/sh", "-c", _GUARD, str(self.leader.pid)]
        self._guard = subprocess.Popen(
            guard, env={}, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=stderr, start_new_session=True
        )

    def end(self) -> None:
        """Ask every process that is left to stop, and then make it."""
        if self.leader.poll() is None or self._has_stragglers():
            members = self._members()
            for request, seconds in ((signal.SIGTERM, _SECONDS_TO_OBEY), (signal.SIGKILL, 1)):
                with suppress(OSError):
                    os.killpg(self.leader.pid, request)
                for process in members:
                    with suppress(psutil.Error, OSError):
                        if os.getpgid(process.pid) != self.leader.pid:
                            process.send_signal(request)
                _outwait(members, seconds)
            self.leader.poll()
        self._guard.communicate(b"\n")

    def fail(self, job: Job) -> NoReturn:
        """Report the leader's exit as the run's failure, unless the worker is being stopped too.

        A batch scheduler signals all of a job's processes at once, and the program may go first.
        """
        status = self.leader.wait()
        number = -status if status < 0 else status - 128
        job.pause(2 if number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP) else 0.05)
        if status < 0:
            raise RunFailed(f"ended by signal {number} ({signal.strsignal(number)})")
        raise RunFailed(f"exit status {status}")

    def _has_stragglers(self) -> bool:
        try:
            os.killpg(self.leader.pid, 0)
        except OSError:
            return False
        return _outwait(self._members(), 1)  # A `tee` may still be writing.

    def _members(self) -> list[psutil.Process]:
        """The leader's session, and its descendants that have left it, as MPI's ranks may."""
        members = set()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if os.getsid(pid) == self.leader.pid:
                    members.add(process := psutil.Process(pid))
                    members.update(process.children(recursive=True) if pid == self.leader.pid else ())
        return list(members)


def _outwait(processes: list[psutil.Process], seconds: float) -> bool:
    """Wait for the processes to end. True if some have not."""
    deadline = time.monotonic() + seconds
    while (alive := any(map(_is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return alive


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
