"""Tokens for one campaign each. Only a digest of the secret is stored."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from fewruns_storage.tables import campaigns, tokens


class Token(NamedTuple):
    name: str
    role: str
    digest: str
    created_at: float
    revoked_at: float | None = None


class Holder(NamedTuple):
    name: str
    role: str
    campaign: str


_HOLDER = (
    select(tokens.c.name, tokens.c.role, campaigns.c.name)
    .join_from(tokens, campaigns)
    .where(tokens.c.digest == bindparam("digest"), tokens.c.revoked_at.is_(None))
)


def put(connection: Connection, campaign_id: int, token: Token) -> None:
    """Store a token, in place of any with the same name."""
    connection.execute(tokens.delete().where(tokens.c.campaign_id == campaign_id, tokens.c.name == token.name))
    connection.execute(tokens.insert(), {"campaign_id": campaign_id, **token._asdict()})


def by_name(connection: Connection, campaign_id: int) -> dict[str, Token]:
    query = select(*tokens.c[Token._fields]).where(tokens.c.campaign_id == campaign_id).order_by(tokens.c.created_at)
    return {row.name: Token(*row) for row in connection.execute(query)}


def holder(connection: Connection, digest: str) -> Holder | None:
    """Whose token this is, unless it is unknown or revoked."""
    row = connection.execute(_HOLDER, {"digest": digest}).first()
    return Holder(*row) if row else None
