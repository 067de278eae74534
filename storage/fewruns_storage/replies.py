"""Answers to writes, kept under their idempotency keys so that a retry gets the same one."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from fewruns_storage.tables import replies


class Reply(NamedTuple):
    request: str  # A digest of what was asked.
    body: str
    created_at: float


_FIND = select(*replies.c[Reply._fields]).where(
    replies.c.campaign_id == bindparam("campaign"), replies.c.key == bindparam("key")
)
_INSERT = replies.insert()


def find(connection: Connection, campaign_id: int, key: str) -> Reply | None:
    row = connection.execute(_FIND, {"campaign": campaign_id, "key": key}).first()
    return Reply(*row) if row else None


def add(connection: Connection, campaign_id: int, key: str, reply: Reply) -> None:
    connection.execute(_INSERT, {"campaign_id": campaign_id, "key": key, **reply._asdict()})


def forget(connection: Connection, before: float) -> None:
    connection.execute(replies.delete().where(replies.c.created_at < before))
