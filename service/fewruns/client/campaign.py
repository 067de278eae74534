"""A campaign on a server. This file holds what its owner does; the base classes hold the rest."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from fewruns.client.analyses import Analyses
from fewruns.client.reports import Reports
from fewruns.client.running import Running
from fewruns.client.tables import Tables
from fewruns.errors import NotFound
from fewruns.schemas.campaigns import CampaignStatus
from fewruns.schemas.runs import RunDetail
from fewruns.schemas.tokens import IssuedToken, Role, TokenList, TokenView


class Campaign(Running, Tables, Analyses, Reports):
    """Iterate over it to get runs until it is finished."""

    def change(self, *, level: int | None = None, **settings: Any) -> CampaignStatus:
        """Change the budget, tolerance, strategy, surrogate, lease_seconds, max_attempts, or a Smolyak level."""
        if level is not None:
            settings["initial_design"] = {"method": "smolyak", "level": level}
        return self._refresh("PATCH", json=settings)

    def pause(self) -> CampaignStatus:
        """Hand out no more runs. Results are still taken."""
        return self.change(paused=True)

    def resume(self) -> CampaignStatus:
        return self.change(paused=False)

    def archive(self) -> CampaignStatus:
        return self._refresh("DELETE")

    def restore(self) -> CampaignStatus:
        return self.change(archived=False)

    def purge(self) -> None:
        """Erase an archived campaign for good."""
        self.status()
        with suppress(NotFound):  # It was there a moment ago, so this is a retry of an erasure that went through.
            self._refresh("DELETE", params={"purge": True})

    def inspect(self, run_id: int) -> RunDetail:
        """One run, with its history of corrections and conflicts."""
        return self._fetch(RunDetail, "GET", f"/runs/{run_id}")

    def correct(
        self,
        run_id: int,
        outputs: Mapping[str, Any] | None = None,
        *,
        reason: str,
        inputs: Mapping[str, Any] | None = None,
        excluded: bool | None = None,
    ) -> RunDetail:
        """Change some of a run's values, or whether fits use it. The old values stay in its history."""
        body = {"reason": reason, "outputs": outputs, "inputs": inputs, "excluded": excluded}
        return self._fetch(RunDetail, "PATCH", f"/runs/{run_id}", json=body)

    def exclude(self, run_id: int, *, reason: str) -> RunDetail:
        return self.correct(run_id, reason=reason, excluded=True)

    def create_token(self, name: str, role: Role = "worker") -> IssuedToken:
        """A token for this campaign alone. Its secret is shown only now."""
        return self._fetch(IssuedToken, "POST", "/tokens", json={"name": name, "role": role})

    def tokens(self) -> list[TokenView]:
        return self._fetch(TokenList, "GET", "/tokens").tokens

    def revoke_token(self, name: str) -> TokenView:
        return self._fetch(TokenView, "DELETE", f"/tokens/{quote(name, safe='')}")
