"""Runs: every point that was handed out or brought from outside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter

from sqlalchemy import Connection, bindparam, case, select

from fewruns_storage.tables import campaigns, runs


@dataclass
class Run:
    campaign_id: int
    id: int
    state: str
    origin: str
    inputs: str
    created_at: float
    outputs: str | None = None
    error: str | None = None
    author: str | None = None
    finished_at: float | None = None
    worker: str | None = None
    resume: str | None = None
    attempt: int = 0  # Times handed out.
    expiries: int = 0
    lease_seconds: float | None = None
    lease_expires: float | None = None  # Set exactly while the run is pending; RELEASED once given back.


RELEASED = 0.0

_OURS = runs.c.campaign_id == bindparam("campaign")
_NAMES = tuple(field.name for field in fields(Run))
_ALL = select(*runs.c[_NAMES]).where(_OURS)
_FIND = _ALL.where(runs.c.id == bindparam("run"))
_PAGE = _ALL.where(runs.c.id > bindparam("after")).order_by(runs.c.id).limit(bindparam("limit"))
_BY_LEASE = _ALL.order_by(runs.c.lease_expires, runs.c.id).limit(bindparam("limit"))
_PENDING = _BY_LEASE.where(runs.c.lease_expires.is_not(None))
_LAPSED = _BY_LEASE.where(runs.c.lease_expires <= bindparam("now"))
_RESUMABLE = _PENDING.where(runs.c.resume == bindparam("key"))
_UPDATE = runs.update().where(_OURS, runs.c.id == bindparam("run"))
_FIXED = ("campaign_id", "id", "origin", "created_at")


def add(connection: Connection, new: Sequence[Run]) -> None:
    # Straight to the driver, which makes a large import hold the write lock a third as long.
    marks = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * len(_NAMES))
    statement = f"INSERT INTO runs ({', '.join(_NAMES)}) VALUES ({marks})"
    for start in range(0, len(new), 5000):
        connection.exec_driver_sql(statement, list(map(attrgetter(*_NAMES), new[start : start + 5000])))


def save(connection: Connection, run: Run) -> None:
    values = {name: value for name, value in vars(run).items() if name not in _FIXED}
    connection.execute(_UPDATE, {"campaign": run.campaign_id, "run": run.id, **values})


def find(connection: Connection, campaign_id: int, run_id: int) -> Run | None:
    row = connection.execute(_FIND, {"campaign": campaign_id, "run": run_id}).first()
    return Run(*row) if row else None


def page(connection: Connection, campaign_id: int, after: int, limit: int) -> list[Run]:
    return [Run(*row) for row in connection.execute(_PAGE, {"campaign": campaign_id, "after": after, "limit": limit})]


def every(connection: Connection, campaign_id: int) -> Iterator[Run]:
    """All runs in order, fetched a page at a time."""
    after = 0
    while found := page(connection, campaign_id, after, 2000):
        yield from found
        after = found[-1].id


def pending(connection: Connection, campaign_id: int, limit: int) -> list[Run]:
    """Unfinished runs, the first to expire first."""
    return [Run(*row) for row in connection.execute(_PENDING, {"campaign": campaign_id, "limit": limit})]


def lapsed(connection: Connection, campaign_id: int, now: float, limit: int) -> list[Run]:
    """Unfinished runs that were released, or whose lease has expired."""
    return [Run(*row) for row in connection.execute(_LAPSED, {"campaign": campaign_id, "now": now, "limit": limit})]


def resumable(connection: Connection, campaign_id: int, key: str, limit: int) -> list[Run]:
    """Unfinished runs that were last handed out under this resume key."""
    return [Run(*row) for row in connection.execute(_RESUMABLE, {"campaign": campaign_id, "key": key, "limit": limit})]


def awaits_design(connection: Connection, campaign_id: int) -> bool:
    """Whether any run of the initial design is unfinished."""
    query = _PENDING.where(runs.c.origin == "design")
    return connection.execute(query, {"campaign": campaign_id, "limit": 1}).first() is not None


def extend_leases(connection: Connection, since: float, now: float) -> None:
    """Give each lease that was alive at `since` the time that it then had left, counted from `now`."""
    # Like every writer of runs, lock their campaigns first, or two replicas could each wait for the other's rows.
    connection.execute(select(campaigns.c.id).order_by(campaigns.c.id).with_for_update(key_share=True))
    left = runs.c.lease_expires - since
    renewed = now + case((left < runs.c.lease_seconds, left), else_=runs.c.lease_seconds)
    connection.execute(runs.update().where(runs.c.lease_expires > since).values(lease_expires=renewed))
