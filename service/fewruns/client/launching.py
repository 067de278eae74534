"""Start a private server in another process, on loopback."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from fewruns import discovery
from fewruns.client.client import Client
from fewruns.errors import Unavailable


class LocalServer:
    """A server whose database, token and log are in `directory`. Other clients on this account don't find it.

    `settings` are those of `fewruns serve`, by name. Started again, it has the same address and token.
    """

    def __init__(self, directory: Path, **settings: object) -> None:
        self.directory, self.log = directory, directory / "server.log"
        self.settings: dict[str, object] = {"database": directory / "fewruns.db", "port": 0, **settings}
        self.url = self.token = ""

    @property
    def environment(self) -> Mapping[str, str]:
        """The variables that lead a client here."""
        return {"FEWRUNS_URL": self.url, "FEWRUNS_TOKEN": self.token}

    def client(self, *, patience: float | None = None) -> Client:
        return Client(self.url, self.token, patience=patience)

    def start(self) -> Self:
        ours = {**self.settings, "state_dir": self.directory}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("FEWRUNS_")}
        environment |= {f"FEWRUNS_{name.upper()}": str(value) for name, value in ours.items()}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "fewruns", "serve"],
                cwd=self.directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        while not (found := discovery.find_server(self.directory)):
            if self.process.poll() is not None:
                raise Unavailable(f"the server did not start: {self.log.read_text()[-2000:]}")
            time.sleep(0.02)
        self.url, self.token = found.url, found.token
        self.settings["port"] = found.url.rpartition(":")[2]
        return self

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()


@contextmanager
def temporary_server(**settings: object) -> Iterator[LocalServer]:
    """A server whose data is erased when the block ends."""
    with TemporaryDirectory(prefix="fewruns-") as directory, LocalServer(Path(directory), **settings) as server:
        yield server
