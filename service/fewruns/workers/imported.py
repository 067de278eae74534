"""A Python function as a simulator, called in other processes, which a crash or a timeout may end."""

import json
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from fewruns.schemas.runs import Outputs
from fewruns.schemas.spec import CampaignSpec
from fewruns.workers.directories import Directories
from fewruns.workers.processes import ProcessGroup
from fewruns.workers.simulator import Job, RunFailed, Simulator, SimulatorError


class ImportedFunction(Simulator):
    """`reference` is `module:name` or `file.py:name`. Each job's process imports it once, and serves run after run."""

    def __init__(self, reference: str, *, timeout: float | None = None, directories: Directories | None = None) -> None:
        self.reference, self.timeout, self.directories = reference, timeout, directories or Directories()
        self._home = Path.cwd()
        self._idle: list[ProcessGroup] = []

    def check(self, spec: CampaignSpec) -> None:
        if not all(self.reference.rpartition(":")):
            raise SimulatorError(f"give the function as module:name, not {self.reference!r}")

    def __call__(self, job: Job) -> Outputs:
        with self.directories.enter(job) as directory:
            host = self._take_host(job)
            request = {"inputs": job.inputs, "shape": job.shape, "directory": str(directory)}
            try:
                answer = job.wait_for(partial(_exchange, host, request), self.timeout)
                if answer is None:
                    job.wait_for(host.leader.wait, self.timeout)
                    host.fail(job)
            except BaseException:
                _dismiss(host)
                raise
            self._idle.append(host)
            if "unusable" in answer:
                raise SimulatorError(answer["unusable"])
            if "failed" in answer:
                raise RunFailed(answer["failed"])
            outputs: Outputs = answer["outputs"]
            return outputs

    def close(self) -> None:
        while self._idle:
            _dismiss(self._idle.pop())

    def __str__(self) -> str:
        return self.reference

    def _take_host(self, job: Job) -> ProcessGroup:
        with suppress(IndexError):
            while (host := self._idle.pop()).leader.poll() is not None:
                _dismiss(host)
            return host
        # With -P, a user's random.py does not stand in for the standard one while the host starts.
        words = [sys.executable, "-P", "-u", "-m", "fewruns.workers.hosting", self.reference]
        return ProcessGroup(words, self._home, job.token, subprocess.PIPE, subprocess.PIPE, None)


def _exchange(host: ProcessGroup, request: object) -> Any:
    """The host's answer, or None if it has died."""
    assert host.leader.stdin and host.leader.stdout
    with suppress(OSError, ValueError):
        host.leader.stdin.write(json.dumps(request).encode() + b"\n")
        host.leader.stdin.flush()
        return json.loads(host.leader.stdout.readline())
    return None


def _dismiss(host: ProcessGroup) -> None:
    host.end()
    for pipe in (host.leader.stdin, host.leader.stdout):
        with suppress(OSError):
            pipe and pipe.close()
