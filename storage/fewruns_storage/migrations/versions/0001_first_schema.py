"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _columns(kind: Any, names: str, *, nullable: bool = False) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=nullable) for name in names.split()]


def _create_child(name: str, key: str, *columns: Any) -> None:
    op.create_table(
        name,
        sa.Column("campaign_id", sa.Integer, sa.ForeignKey("campaigns.id", ondelete="CASCADE"), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint(*key.split()),
    )


def upgrade() -> None:
    op.create_table(
        "campaigns",
        sa.Column("id", sa.Integer, primary_key=True),
        *_columns(sa.Text, "name uid edition"),
        *_columns(sa.Double, "created_at"),
        *_columns(sa.Boolean, "paused archived designed converged exhausted"),
        *_columns(sa.Integer, "pending completed failed excluded issued queued crowd crowd_at"),
        *_columns(sa.BigInteger, "revision judged batches"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    _create_child("definitions", "campaign_id", *_columns(sa.Text, "original spec summary memory"))
    _create_child(
        "runs",
        "campaign_id id",
        *_columns(sa.Integer, "id attempt expiries"),
        *_columns(sa.Double, "created_at"),
        *_columns(sa.Double, "finished_at lease_seconds lease_expires", nullable=True),
        *_columns(sa.Text, "state origin inputs"),
        *_columns(sa.Text, "outputs error author worker resume", nullable=True),
    )
    leased = sa.text("lease_expires IS NOT NULL")
    op.create_index(
        "runs_by_lease", "runs", ["campaign_id", "lease_expires", "id"], sqlite_where=leased, postgresql_where=leased
    )
    _create_child(
        "planned",
        "campaign_id position",
        *_columns(sa.Integer, "position"),
        *_columns(sa.Integer, "seen", nullable=True),
        *_columns(sa.Text, "inputs"),
    )
    op.create_index("planned_by_age", "planned", ["campaign_id", "seen"])
    _create_child(
        "history",
        "id",
        *_columns(sa.Integer, "id run_id"),
        *_columns(sa.Double, "at"),
        *_columns(sa.Text, "kind author reason before after"),
    )
    op.create_index("history_by_run", "history", ["campaign_id", "run_id"])
    _create_child(
        "tokens",
        "campaign_id name",
        *_columns(sa.Text, "name digest role"),
        *_columns(sa.Double, "created_at"),
        *_columns(sa.Double, "revoked_at", nullable=True),
        sa.UniqueConstraint("digest"),
    )
    _create_child(
        "replies", "campaign_id key", *_columns(sa.Text, "key request body"), *_columns(sa.Double, "created_at")
    )
    _create_child(
        "fits",
        "campaign_id key",
        *_columns(sa.Text, "key"),
        *_columns(sa.BigInteger, "revision"),
        *_columns(sa.Double, "seconds finished_at"),
        *_columns(sa.LargeBinary, "body"),
    )
    op.create_table("uptime", sa.Column("id", sa.Integer, primary_key=True), *_columns(sa.Double, "last_seen"))
