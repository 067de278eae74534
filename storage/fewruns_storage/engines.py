"""Connect to SQLite or PostgreSQL, with the settings that make a commit durable."""

import sqlite3
from pathlib import Path

import psutil
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from fewruns_storage.errors import StorageError

# Write-ahead logging needs shared memory, which network file systems only pretend to give.
_LOCAL_FILE_SYSTEMS = {"apfs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "hfs", "ntfs", "overlay", "tmpfs", "xfs", "zfs"}


def locate(location: str) -> URL:
    """The URL of a database that is given as a file's path, or as a `sqlite://` or `postgresql://` URL."""
    try:
        url = make_url(location) if "://" in location else URL.create("sqlite", database=location)
    except (ArgumentError, ValueError):
        raise StorageError("the database's URL cannot be read") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise StorageError("the database must be a file's path or a postgresql:// URL")
    return URL.create("sqlite", database=str(Path(str(url.database)).expanduser().resolve()))


def connect(url: URL) -> Engine:
    if url.get_backend_name() == "sqlite":
        # With no isolation level, the driver begins no transaction of its own: Database says how each begins.
        options = {"isolation_level": None, "timeout": 30}
        engine = create_engine(url, connect_args=options, max_overflow=-1, hide_parameters=True)
        event.listen(engine, "connect", _configure_sqlite)
        return engine
    try:
        return create_engine(url, connect_args={"connect_timeout": 10}, max_overflow=-1, hide_parameters=True)
    except ImportError:
        raise StorageError("PostgreSQL needs an extra: pip install 'fewruns[postgres]'") from None


def journal_mode(path: Path) -> str:
    """WAL on a file system that is known to be local, else the rollback journal."""
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return "WAL" if nearest and nearest.fstype.lower() in _LOCAL_FILE_SYSTEMS else "DELETE"


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # EXTRA is FULL, plus the directory sync that a commit needs under the rollback journal.
    for pragma in ("foreign_keys = ON", "synchronous = EXTRA", "fullfsync = ON"):
        connection.execute(f"PRAGMA {pragma}")
