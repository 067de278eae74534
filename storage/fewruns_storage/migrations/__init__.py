"""Bring a database to the present schema."""

from collections.abc import Callable
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from fewruns_storage.errors import StorageError

VERSION_TABLE = "fewruns_version"


def upgrade(connection: Connection, *, before: Callable[[str], None]) -> None:
    """Run the missing migrations. `before` is called with the old version, unless the database is new."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    current = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current is not None:
        if current not in {script.revision for script in scripts.walk_revisions()}:
            raise StorageError(f"the database has schema {current}, which a newer fewruns wrote; upgrade fewruns")
        before(current)
    command.upgrade(config, "head")
