"""How a client finds a server that the same account runs on the same host."""

import json
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple


class Announcement(NamedTuple):
    url: str
    token: str
    host: str
    pid: int


def state_directory() -> Path:
    if chosen := os.environ.get("FEWRUNS_STATE_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_state_path("fewruns")


def find_server(directory: Path | None = None) -> Announcement | None:
    """The local server, unless it has died: whoever holds its port by now must not be sent its token."""
    try:
        found = Announcement(**json.loads(_announcement_path(directory).read_bytes()))
        if os.name == "posix":
            os.kill(found.pid, 0)
    except (OSError, ValueError, TypeError):
        return None
    return found if found.host == socket.gethostname() else None


@contextmanager
def announced(url: str, token: str) -> Iterator[None]:
    """Keep the file that `find_server` reads. Of several servers, the newest has it."""
    path, ours = _announcement_path(None), Announcement(url, token, socket.gethostname(), os.getpid())
    _write_private(path.parent, json.dumps(ours._asdict())).replace(path)
    try:
        yield
    finally:
        if find_server() == ours:
            path.unlink(missing_ok=True)


def kept_admin_token() -> str:
    """This account's admin token, made on first use."""
    path = state_directory() / "admin-token"
    if not path.exists():
        draft = _write_private(path.parent, new_token())
        with suppress(FileExistsError):
            path.hardlink_to(draft)
        draft.unlink()
    return path.read_text().strip()


def new_token() -> str:
    return "fr_" + secrets.token_urlsafe(32)


def _announcement_path(directory: Path | None) -> Path:
    return (directory or state_directory()) / f"server-{socket.gethostname()}.json"


def _write_private(directory: Path, text: str) -> Path:
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=directory, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    return Path(file.name)
