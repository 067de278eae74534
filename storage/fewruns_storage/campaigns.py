"""Campaigns: a small row of counters and flags, and the documents that define each."""

from dataclasses import dataclass, fields
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from fewruns_storage.tables import campaigns, definitions


@dataclass
class Campaign:
    id: int
    name: str
    uid: str
    edition: str  # Changes with the definition, so that a parsed one can be kept.
    created_at: float
    paused: bool = False
    archived: bool = False
    designed: bool = True  # The initial design has been queued.
    converged: bool = False
    exhausted: bool = False  # The strategy has nothing beyond the queue.
    pending: int = 0
    completed: int = 0
    failed: int = 0
    excluded: int = 0
    issued: int = 0  # Runs proposed, which is what the budget counts.
    queued: int = 0  # Points planned and not yet handed out.
    crowd: int = 0  # The most runs that a recent ask found in flight,
    crowd_at: int = 0  # and `issued` at that moment.
    revision: int = 0  # Changes with anything that a fit depends on.
    judged: int = 0  # The revision on which `converged` was decided.
    batches: int = 0  # Plans made or called off.

    @property
    def runs(self) -> int:
        """How many runs there are, which is also the last one's id."""
        return self.pending + self.results

    @property
    def results(self) -> int:
        return self.completed + self.failed + self.excluded


class Definition(NamedTuple):
    original: str
    spec: str
    summary: str
    memory: str


_ALL = select(*(campaigns.c[field.name] for field in fields(Campaign)))
_FIND = _ALL.where(campaigns.c.name == bindparam("name"))
_LOCK = _FIND.with_for_update(key_share=True)
_UPDATE = campaigns.update().where(campaigns.c.id == bindparam("campaign"))


def add(connection: Connection, campaign: Campaign, definition: Definition) -> None:
    """Store a new campaign, and set its id."""
    values = {name: value for name, value in vars(campaign).items() if name != "id"}
    campaign.id = connection.execute(campaigns.insert().returning(campaigns.c.id), values).scalar_one()
    connection.execute(definitions.insert(), {"campaign_id": campaign.id, **definition._asdict()})


def find(connection: Connection, name: str, *, lock: bool = False) -> Campaign | None:
    """With `lock`, no other transaction changes the campaign or its runs until this one ends."""
    row = connection.execute(_LOCK if lock else _FIND, {"name": name}).first()
    return Campaign(*row) if row else None


def every(connection: Connection) -> list[Campaign]:
    return [Campaign(*row) for row in connection.execute(_ALL.order_by(campaigns.c.name))]


def save(connection: Connection, campaign: Campaign, before: Campaign) -> None:
    """Write the fields in which `campaign` differs from `before`."""
    if changed := {name: value for name, value in vars(campaign).items() if value != getattr(before, name)}:
        connection.execute(_UPDATE, {"campaign": campaign.id, **changed})


def erase(connection: Connection, campaign_id: int) -> None:
    connection.execute(campaigns.delete().where(campaigns.c.id == campaign_id))


def definition(connection: Connection, campaign_id: int) -> Definition:
    query = select(*definitions.c[Definition._fields]).where(definitions.c.campaign_id == campaign_id)
    return Definition(*connection.execute(query).one())


def redefine(connection: Connection, campaign_id: int, **documents: str) -> None:
    connection.execute(definitions.update().where(definitions.c.campaign_id == campaign_id), documents)
