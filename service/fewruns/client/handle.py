"""What every part of `Campaign` stands on: its address, and its status."""

from typing import Any
from urllib.parse import quote

from fewruns.client.connection import Answer, Connection
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.schemas.spec import CampaignSpec


class CampaignHandle:
    def __init__(self, connection: Connection, name: str, status: CampaignStatus | None = None) -> None:
        self.connection, self.name = connection, name
        self.path = f"/v1/campaigns/{quote(name, safe='')}"
        self._status = status

    @property
    def spec(self) -> CampaignSpec:
        """As of the last `status` or change."""
        return (self._status or self.status()).spec

    def status(self) -> CampaignStatus:
        return self._refresh("GET")

    def _refresh(self, method: str, **options: Any) -> CampaignStatus:
        self._status = self._fetch(CampaignStatus, method, "", **options)
        return self._status

    def _fetch(self, kind: type[Answer], method: str, path: str, **options: Any) -> Answer:
        return self.connection.fetch(kind, method, self.path + path, **options)

    def __repr__(self) -> str:
        return f"Campaign({self.name!r})"
