"""What is particular to a database in a file."""

import shutil
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from fewruns_storage import Database, StorageError, migrations


@pytest.mark.parametrize(("kind", "journal"), [("ext4", "wal"), ("nfs4", "delete"), ("lustre", "delete")])
def test_write_ahead_logging_is_only_for_local_disks(tmp_path, monkeypatch, kind, journal):
    mounts = [SimpleNamespace(mountpoint="/", fstype="xfs"), SimpleNamespace(mountpoint=str(tmp_path), fstype=kind)]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with closing(Database.open(str(tmp_path / "a.db"))) as database, database.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == journal
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() >= 2


def test_a_file_is_private_and_has_one_server(tmp_path):
    path = tmp_path / "new" / "a.db"
    with closing(Database.open(str(path))):
        assert path.stat().st_mode & 0o077 == 0
        with pytest.raises(StorageError, match="another server"):
            Database.open(f"sqlite:///{path}")
    Database.open(str(path)).close()


def test_a_file_of_another_kind_is_refused_untouched(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("x,y\n1,2\n" * 100)
    with pytest.raises(StorageError, match="not a database"):
        Database.open(str(path))
    assert path.read_text() == "x,y\n1,2\n" * 100


@pytest.mark.parametrize("location", [":memory:", "sqlite://", "mysql://localhost/a", "://"])
def test_a_place_that_cannot_keep_results_is_refused(location):
    with pytest.raises(StorageError, match="database"):
        Database.open(location)


def test_a_copy_is_kept_before_a_migration(tmp_path, monkeypatch):
    path = tmp_path / "a.db"
    Database.open(str(path)).close()
    scripts = Path(shutil.copytree(Path(migrations.__file__).parent, tmp_path / "migrations"))
    (scripts / "versions" / "later.py").write_text("revision, down_revision = 'later', '0001'\ndef upgrade(): pass")
    monkeypatch.setattr(migrations, "__file__", str(scripts / "__init__.py"))
    Database.open(str(path)).close()
    monkeypatch.undo()
    Database.open(f"{path}-schema-0001").close()
    with pytest.raises(StorageError, match="schema later"):
        Database.open(str(path))
