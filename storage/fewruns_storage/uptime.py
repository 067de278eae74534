"""The last moment at which any server was known to be up."""

from sqlalchemy import Connection, select

from fewruns_storage.tables import uptime


def mark(connection: Connection, now: float) -> float:
    """Record that a server is up, and return the mark before this one."""
    last = connection.scalar(select(uptime.c.last_seen).with_for_update())
    if last is None:
        connection.execute(uptime.insert(), {"last_seen": now})
        return now
    connection.execute(uptime.update(), {"last_seen": max(now, last)})
    return float(last)
