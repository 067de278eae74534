"""The queue of points that are planned and not yet handed out."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from fewruns_storage.tables import planned


class Point(NamedTuple):
    position: int
    inputs: str
    seen: int | None  # The results that its model had seen; None in the initial design.


_OURS = planned.c.campaign_id == bindparam("campaign")
_FIRST = select(planned.c.position).where(_OURS).order_by(planned.c.position).limit(bindparam("count"))
_TAKE = planned.delete().where(_OURS, planned.c.position.in_(_FIRST)).returning(*planned.c[Point._fields])
_DROP = planned.delete().where(_OURS, planned.c.seen < bindparam("results"))


def append(connection: Connection, campaign_id: int, points: Sequence[str], seen: int | None) -> None:
    last = connection.scalar(select(func.max(planned.c.position)).where(_OURS), {"campaign": campaign_id}) or 0
    rows = [
        {"campaign_id": campaign_id, "position": position, "inputs": inputs, "seen": seen}
        for position, inputs in enumerate(points, last + 1)
    ]
    if rows:
        connection.execute(planned.insert(), rows)


def take(connection: Connection, campaign_id: int, count: int) -> list[Point]:
    """Remove the first points from the queue, and return them."""
    return sorted(Point(*row) for row in connection.execute(_TAKE, {"campaign": campaign_id, "count": count}))


def waiting(connection: Connection, campaign_id: int) -> list[str]:
    query = select(planned.c.inputs).where(_OURS).order_by(planned.c.position)
    return list(connection.scalars(query, {"campaign": campaign_id}))


def has_design(connection: Connection, campaign_id: int) -> bool:
    """Whether any point of the initial design is still queued."""
    query = select(planned.c.position).where(_OURS, planned.c.seen.is_(None)).limit(1)
    return connection.scalar(query, {"campaign": campaign_id}) is not None


def drop_proposals(connection: Connection, campaign_id: int, seen_below: int) -> int:
    """Drop the points whose model saw fewer results than that, and count them. The initial design stays."""
    return connection.execute(_DROP, {"campaign": campaign_id, "results": seen_below}).rowcount


def clear(connection: Connection, campaign_id: int) -> None:
    connection.execute(planned.delete().where(_OURS), {"campaign": campaign_id})
