"""A cache of what fits produced. Each entry names the revision of the data that it covers."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from fewruns_storage.tables import fits

KEPT = 500


class Fit(NamedTuple):
    revision: int
    body: bytes
    seconds: float
    finished_at: float


def find(connection: Connection, campaign_id: int, key: str) -> Fit | None:
    query = select(*fits.c[Fit._fields]).where(fits.c.campaign_id == campaign_id, fits.c.key == key)
    row = connection.execute(query).first()
    return Fit(*row) if row else None


def put(connection: Connection, campaign_id: int, key: str, fit: Fit) -> None:
    """Store or replace an entry. A campaign keeps its newest KEPT entries."""
    ours = fits.c.campaign_id == campaign_id
    newest = select(fits.c.key).where(ours).order_by(fits.c.finished_at.desc()).limit(KEPT - 1)
    connection.execute(fits.delete().where(ours, (fits.c.key == key) | fits.c.key.not_in(newest)))
    connection.execute(fits.insert(), {"campaign_id": campaign_id, "key": key, **fit._asdict()})
