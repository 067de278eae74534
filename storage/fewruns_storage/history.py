"""The history of results that were corrected, excluded, replaced or disputed. It is only ever appended to."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from fewruns_storage.tables import history


class Event(NamedTuple):
    run_id: int
    at: float
    kind: str
    author: str
    reason: str
    before: str
    after: str


def append(connection: Connection, campaign_id: int, event: Event) -> None:
    connection.execute(history.insert(), {"campaign_id": campaign_id, **event._asdict()})


def events(connection: Connection, campaign_id: int, run_id: int | None = None) -> list[Event]:
    """The events of one run, or of the whole campaign, oldest first."""
    query = select(*history.c[Event._fields]).where(history.c.campaign_id == campaign_id).order_by(history.c.id)
    if run_id is not None:
        query = query.where(history.c.run_id == run_id)
    return [Event(*row) for row in connection.execute(query)]
