"""The entry point: a server, and its campaigns."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import httpx

from fewruns.client.campaign import Campaign
from fewruns.client.connection import Connection
from fewruns.client.spec_files import read_spec
from fewruns.errors import Conflict, Unavailable

if TYPE_CHECKING:
    from fewruns.schemas.campaigns import CampaignStatus
    from fewruns.schemas.spec import CampaignSpec


class Client:
    """A fewruns server: the one given, else FEWRUNS_URL with FEWRUNS_TOKEN, else this account's local one.

    A request that cannot be delivered is retried for `patience` seconds: by default 3 until the server has
    answered once, and 600 after that. `ca_file` (or FEWRUNS_CA_FILE) holds certificates to trust.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float | None = None,
        ca_file: str | None = None,
    ) -> None:
        self.connection = Connection(url, token, patience, ca_file)

    def create(self, spec: Mapping[str, Any] | CampaignSpec | str | os.PathLike[str]) -> Campaign:
        """Create a campaign from a spec, or from a TOML or JSON file. If it exists with this spec, join it."""
        from fewruns.schemas.campaigns import CampaignStatus

        document = read_spec(Path(spec)) if isinstance(spec, str | os.PathLike) else spec
        status = self.connection.fetch(CampaignStatus, "POST", "/v1/campaigns", json=document)
        return Campaign(self.connection, status.name, status)

    def campaign(self, name: str) -> Campaign:
        campaign = Campaign(self.connection, name)
        campaign.status()
        return campaign

    def campaigns(self, *, archived: bool = False) -> list[CampaignStatus]:
        from fewruns.schemas.campaigns import CampaignList

        return self.connection.fetch(CampaignList, "GET", "/v1/campaigns", params={"archived": archived}).campaigns

    def backup(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Save a consistent copy of the whole database, which `fewruns serve --database` can open."""
        target = Path(path)
        if target.exists() and not overwrite:
            raise Conflict(f"{target} exists already")
        with tempfile.TemporaryDirectory(dir=target.parent.resolve(strict=True)) as scratch:
            draft = Path(scratch, target.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file, closing(self.connection.send("GET", "/v1/backup", stream=True)) as response:
                try:
                    file.writelines(response.iter_bytes())
                except httpx.TransportError as error:
                    raise Unavailable(f"the backup was cut short: {error}") from None
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.connection.url!r})"
