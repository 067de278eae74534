"""Transactions, locks and backups, alike on SQLite and PostgreSQL."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from fewruns_storage import engines, tables
from fewruns_storage.errors import StorageError


class Database:
    """A database that exists already. A server calls `open`, which also claims and migrates it."""

    def __init__(self, location: str) -> None:
        url = engines.locate(location)
        self.location = url.render_as_string(hide_password=False)
        self.path = Path(str(url.database)) if url.get_backend_name() == "sqlite" else None
        self.label = str(self.path or url.set(drivername="postgresql", query={}))
        self._engine = engines.connect(url)
        self._one_writer = threading.Lock()
        self._held = ExitStack()

    @classmethod
    def open(cls, location: str) -> Self:
        from fewruns_storage import migrations  # Alembic is slow to import, and readers never need it.

        database = cls(location)
        try:
            if database.path:
                database._claim_file(database.path)
            with database.writing() as connection:
                if not database.path:
                    connection.execute(select(func.pg_advisory_xact_lock(_lock_number("migrations"))))
                migrations.upgrade(connection, before=database._keep_old_version)
        except (StorageError, OSError) as error:
            database.close()
            raise StorageError(f"cannot open {database.label}: {error}") from error
        return database

    def close(self) -> None:
        self._engine.dispose()
        self._held.close()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A consistent snapshot."""
        with _translated(), self._engine.connect() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, or else raises."""
        if not self.path:
            with _translated(), self._engine.begin() as connection:
                yield connection
            return
        with self._one_writer, _translated(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def try_lock(self, name: str) -> Callable[[], None] | None:
        """Take a lock among replicas and return the function that frees it, or None if another replica has it.

        The lock lives in a connection, so a crash frees it too. SQLite has one server, which always gets it.
        """
        if self.path:
            return lambda: None
        number = _lock_number(name)
        with _translated(), ExitStack() as stack:
            connection = stack.enter_context(self._engine.connect().execution_options(isolation_level="AUTOCOMMIT"))
            if not connection.scalar(select(func.pg_try_advisory_lock(number))):
                return None
            stack.pop_all()

        def free() -> None:
            with _translated(), connection:
                connection.execute(select(func.pg_advisory_unlock(number)))

        return free

    def backup(self, target: Path) -> None:
        """Write a consistent copy, as a new SQLite file, while writes go on."""
        target.touch(mode=0o600, exist_ok=False)
        if self.path:
            with _translated(), self._engine.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(target),))
            return
        with closing(Database.open(str(target))) as copy, self.reading() as source, copy.writing() as sink:
            for table in tables.metadata.sorted_tables:
                for rows in source.execute(select(table).execution_options(yield_per=200)).mappings().partitions():
                    sink.execute(table.insert(), [dict(row) for row in rows])

    def _claim_file(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._held.enter_context(FileLock(f"{path}.lock", blocking=False, thread_local=False))
        except Timeout:
            raise StorageError("another server is using it; replicas need PostgreSQL") from None
        if not path.exists():
            path.touch(mode=0o600)
        with _translated(), self._engine.connect() as connection:
            connection.exec_driver_sql(f"PRAGMA journal_mode = {engines.journal_mode(path)}")

    def _keep_old_version(self, version: str) -> None:
        if self.path:
            target = self.path.with_name(f"{self.path.name}-schema-{version}")
            target.unlink(missing_ok=True)
            self.backup(target)


def _lock_number(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise StorageError(str(error.orig).partition("\n")[0]) from error
