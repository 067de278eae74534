"""One suite, run on SQLite and on PostgreSQL."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import copy

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from fewruns_storage import Database, StorageError, campaigns, fits, history, planned, replies, runs, tables, tokens
from fewruns_storage.migrations import VERSION_TABLE


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    return (
        str(tmp_path / "a 100% odd?name.db") if request.param == "sqlite" else request.getfixturevalue("new_postgres")()
    )


@pytest.fixture
def database(location):
    with closing(Database.open(location)) as opened:
        yield opened


def add_campaign(connection, name="a"):
    """A campaign with a row in every table."""
    campaign = campaigns.Campaign(0, name, "uid", "edition", 1.5)
    campaigns.add(connection, campaign, campaigns.Definition("{}", "{}", "{}", "{}"))
    runs.add(connection, [runs.Run(campaign.id, 1, "completed", "outside", '{"x":0.1}', 1.8e9 + 1e-6, error="débit")])
    planned.append(connection, campaign.id, ["{}"], seen=None)
    history.append(connection, campaign.id, history.Event(1, 2.0, "corrected", "me", "why", "{}", "{}"))
    tokens.put(connection, campaign.id, tokens.Token("lab", "reader", f"digest of {name}", 3.0))
    replies.add(connection, campaign.id, "key", replies.Reply("request", "{}", 4.0))
    fits.put(connection, campaign.id, "key", fits.Fit(1, b"\0\xff", 0.1, 5.0))
    return campaign


def contents(database):
    with database.reading() as connection:
        return {table.name: connection.execute(select(table)).all() for table in tables.metadata.sorted_tables}


def test_the_migrations_build_the_declared_tables(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []


def test_a_write_that_raises_leaves_nothing(database):
    with pytest.raises(StorageError), database.writing() as connection:
        add_campaign(connection)
        add_campaign(connection)
    assert not any(contents(database).values())


def test_erasing_a_campaign_takes_all_its_rows_and_no_others(database):
    with database.writing() as connection:
        add_campaign(connection, "kept")
    before = contents(database)
    with database.writing() as connection:
        campaigns.erase(connection, add_campaign(connection, "erased").id)
    assert contents(database) == before


def test_a_locked_campaign_loses_no_update(database):
    def count_one(_):
        with database.writing() as connection:
            campaign = campaigns.find(connection, "a", lock=True)
            before = copy(campaign)
            campaign.issued += 1
            campaigns.save(connection, campaign, before)
        return campaign.issued

    with database.writing() as connection:
        add_campaign(connection)
    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(count_one, range(80))) == list(range(1, 81))


def test_a_reader_sees_one_moment(database):
    count = select(func.count()).select_from(tables.campaigns)
    with database.reading() as reader:
        assert reader.scalar(count) == 0
        with database.writing() as writer:
            add_campaign(writer)
        assert reader.scalar(count) == 0


def test_the_queue_keeps_its_order_and_never_drops_the_initial_design(database):
    with database.writing() as connection:
        owner = add_campaign(connection).id
        planned.append(connection, owner, ["old"], seen=3)
        planned.append(connection, owner, ["new", "newer"], seen=9)
        assert planned.drop_proposals(connection, owner, seen_below=5) == 1
        assert [point.inputs for point in planned.take(connection, owner, 2)] == ["{}", "new"]
        assert planned.waiting(connection, owner) == ["newer"]


def test_downtime_gives_back_only_the_time_that_each_lease_had_left(database):
    with database.writing() as connection:
        owner = add_campaign(connection).id
        ends = {2: 90.0, 3: 130.0, 4: runs.RELEASED}
        runs.add(
            connection,
            [
                runs.Run(owner, n, "pending", "design", "{}", 0, lease_seconds=60, lease_expires=end)
                for n, end in ends.items()
            ],
        )
        runs.extend_leases(connection, since=100, now=1000)
        assert [run.lease_expires for run in runs.every(connection, owner)] == [None, 90, 1030, runs.RELEASED]
        assert [run.id for run in runs.lapsed(connection, owner, now=1000, limit=9)] == [4, 2]


def test_extending_leases_does_not_deadlock_with_a_replica_that_is_taking_results(database):
    def extend():
        with database.writing() as connection:
            runs.extend_leases(connection, since=100, now=101)

    with database.writing() as connection:
        owner = add_campaign(connection).id
        held = [runs.Run(owner, n, "pending", "design", "{}", 0, lease_seconds=60, lease_expires=130) for n in (2, 3)]
        runs.add(connection, held)
    with ThreadPoolExecutor() as threads:
        with database.writing() as connection:
            campaigns.find(connection, "a", lock=True)
            runs.save(connection, held[1])
            extending = threads.submit(extend)
            time.sleep(0.3)
            runs.save(connection, held[0])
        extending.result()
    with database.reading() as connection:
        assert [run.lease_expires for run in runs.pending(connection, owner, 9)] == [131, 131]


def test_the_cache_keeps_its_newest_entries(database, monkeypatch):
    monkeypatch.setattr(fits, "KEPT", 2)
    with database.writing() as connection:
        owner = add_campaign(connection).id
        for moment, key in enumerate("aba", 10):
            fits.put(connection, owner, key, fits.Fit(moment, b"", 0, moment))
        assert [(fits.find(connection, owner, key) or [None])[0] for key in ("key", "a", "b")] == [None, 12, 11]


def test_a_backup_is_a_whole_database(database, tmp_path):
    with database.writing() as connection:
        add_campaign(connection)
    database.backup(tmp_path / "copy.db")
    with closing(Database.open(str(tmp_path / "copy.db"))) as restored:
        assert contents(restored) == contents(database)
        with restored.reading() as connection:
            assert runs.find(connection, 1, 1).created_at == 1.8e9 + 1e-6


def test_a_database_from_a_newer_version_is_left_alone(database, location):
    with database.writing() as connection:
        connection.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    database.close()
    with pytest.raises(StorageError, match="newer fewruns"):
        Database.open(location)


def test_replicas_migrate_together_and_take_turns_at_a_lock(new_postgres):
    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(Database.open, [new_postgres()] * 2)
    with closing(first), closing(second):
        free = first.try_lock("fit")
        assert second.try_lock("fit") is None
        free()
        second.try_lock("fit")()
        assert first.label.count("***") == 1
