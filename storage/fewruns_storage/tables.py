"""The schema. A test holds it equal to what the migrations build."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _campaign(*, primary_key: bool = True) -> Column[int]:
    owner = ForeignKey("campaigns.id", ondelete="CASCADE")
    return Column("campaign_id", Integer, owner, primary_key=primary_key, nullable=False)


campaigns = Table(
    "campaigns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    *_required(Text, "uid", "edition"),
    *_required(Double, "created_at"),
    *_required(Boolean, "paused", "archived", "designed", "converged", "exhausted"),
    *_required(Integer, "pending", "completed", "failed", "excluded", "issued", "queued", "crowd", "crowd_at"),
    *_required(BigInteger, "revision", "judged", "batches"),
    sqlite_autoincrement=True,
)

# Apart from `campaigns`, whose small row is rewritten by every ask and every result.
definitions = Table(
    "definitions",
    metadata,
    _campaign(),
    *_required(Text, "original", "spec", "summary", "memory"),
)

runs = Table(
    "runs",
    metadata,
    _campaign(),
    Column("id", Integer, primary_key=True),
    *_required(Text, "state", "origin", "inputs"),
    *(Column(name, Text) for name in ("outputs", "error", "author", "worker", "resume")),
    *_required(Integer, "attempt", "expiries"),
    *_required(Double, "created_at"),
    *(Column(name, Double) for name in ("finished_at", "lease_seconds", "lease_expires")),
    Index(
        "runs_by_lease",
        "campaign_id",
        "lease_expires",
        "id",
        sqlite_where=text("lease_expires IS NOT NULL"),
        postgresql_where=text("lease_expires IS NOT NULL"),
    ),
)

planned = Table(
    "planned",
    metadata,
    _campaign(),
    Column("position", Integer, primary_key=True),
    *_required(Text, "inputs"),
    Column("seen", Integer),
    Index("planned_by_age", "campaign_id", "seen"),
)

history = Table(
    "history",
    metadata,
    Column("id", Integer, primary_key=True),
    _campaign(primary_key=False),
    *_required(Integer, "run_id"),
    *_required(Double, "at"),
    *_required(Text, "kind", "author", "reason", "before", "after"),
    Index("history_by_run", "campaign_id", "run_id"),
)

tokens = Table(
    "tokens",
    metadata,
    _campaign(),
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    *_required(Text, "role"),
    *_required(Double, "created_at"),
    Column("revoked_at", Double),
)

replies = Table(
    "replies",
    metadata,
    _campaign(),
    Column("key", Text, primary_key=True),
    *_required(Text, "request", "body"),
    *_required(Double, "created_at"),
)

fits = Table(
    "fits",
    metadata,
    _campaign(),
    Column("key", Text, primary_key=True),
    *_required(BigInteger, "revision"),
    *_required(Double, "seconds", "finished_at"),
    *_required(LargeBinary, "body"),
)

uptime = Table("uptime", metadata, Column("id", Integer, primary_key=True), *_required(Double, "last_seen"))
