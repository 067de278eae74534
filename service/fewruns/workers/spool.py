"""Keep each result on disk from the moment it exists until the server has it."""

import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from fewruns.client.handle import CampaignHandle
from fewruns.discovery import state_directory
from fewruns.errors import Conflict, FewrunsError, InvalidInput, NotFound

log = logging.getLogger("fewruns.workers")
Record = Mapping[str, Any]
"""A run's `id` and `inputs`, with its `outputs` or `error`: a row for `Campaign.add_runs`."""


class Spool:
    """A file for each result. Workers share it with no lock, because the server takes the same result twice as once.

    It goes by the campaign's uid, so that nothing reaches another campaign of the same name.
    """

    def __init__(self, campaign: CampaignHandle, uid: str) -> None:
        self.campaign, self.directory = campaign, state_directory() / "spool" / uid
        self._unwritten: dict[Path, Record] = {}
        try:
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.directory).close()
        except OSError as error:
            raise FewrunsError(
                f"results could not be kept safe in {self.directory} ({error.strerror}); set FEWRUNS_STATE_DIR"
            ) from None

    def keep(self, record: Record) -> Path:
        text = json.dumps(record)
        path = self.directory / f"{record['id']}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
        try:
            _write_durably(path, text)
        except OSError as error:
            self._unwritten[path] = record
            log.warning("cannot write to %s (%s), so here is the result: %s", self.directory, error.strerror, text)
        return path

    def send(self, path: Path, record: Record) -> None:
        """Deliver a kept result, and only then forget it.

        The inputs go with it. So even a database restored from a backup never pairs it with another point.
        """
        body = {name: value for name, value in record.items() if name != "id"}
        try:
            self.campaign.connection.send(
                "POST", f"{self.campaign.path}/runs/{record['id']}/result", json=body, timeout=60
            )
        except Conflict as conflict:  # The server has it, in the run's history.
            log.warning("%s", conflict)
        self._unwritten.pop(path, None)
        with suppress(OSError):
            path.unlink()

    def waiting(self, run_id: int | None = None) -> list[Path]:
        pattern = f"{run_id or '*'}-*.json"
        return sorted({*self.directory.glob(pattern), *(path for path in [*self._unwritten] if path.match(pattern))})

    def flush(self, run_id: int | None = None) -> int:
        """Send what is waiting, for one run or all, and count it. What the server turns down stays."""
        sent = 0
        for path in self.waiting(run_id):
            try:
                self.send(path, self._unwritten.get(path) or json.loads(path.read_bytes()))
                sent += 1
            except FileNotFoundError:  # Another worker has sent it.
                pass
            except (InvalidInput, NotFound, ValueError, OSError) as error:
                log.warning("cannot deliver %s: %s", path, error)
        return sent


def _write_durably(path: Path, text: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=path.parent, suffix=".draft", delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
    with suppress(OSError):  # Some network file systems cannot sync a directory.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
