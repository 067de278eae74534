"""Many runs at once, in and out."""

from collections.abc import Iterable, Mapping
from typing import Any

from fewruns.client.handle import CampaignHandle
from fewruns.schemas.runs import Added, RunPage, RunView


class Tables(CampaignHandle):
    def runs(self) -> list[RunView]:
        """Every run, in the order handed out or added."""
        found: list[RunView] = []
        after: int | None = 0
        while after is not None:
            page = self._fetch(RunPage, "GET", "/runs", params={"after": after})
            found += page.runs
            after = page.next
        return found

    def add_runs(self, runs: Iterable[Mapping[str, Any]], *, dry_run: bool = False) -> Added:
        """Add results, all or nothing. Each has `outputs` or `error`, and `inputs` or the `id` of a proposed run."""
        return self._fetch(Added, "POST", "/runs", json={"runs": list(runs)}, params={"dry_run": dry_run})
