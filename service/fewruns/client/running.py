"""Run a campaign to its end on a simulator."""

from collections.abc import Callable
from typing import Any

from fewruns.client.asking import Asking
from fewruns.schemas.campaigns import CampaignStatus


class Running(Asking):
    def run(
        self,
        simulator: Callable[..., Any],
        *,
        jobs: int | None = None,
        executor: Any = None,
        max_runs: int | None = None,
        give_up_after: int = 5,
        lease_seconds: float | None = None,
    ) -> CampaignStatus:
        """Ask, simulate and tell, `jobs` runs at a time, until the campaign is finished or `max_runs` are done.

        `simulator` is a function of the inputs, or one of `fewruns.workers`. An exception in it is a failed run.
        If the first `give_up_after` runs all fail, SimulatorError says why.

        Runs take place in threads, or on `executor`: one from concurrent.futures, or a Dask client, cluster or
        scheduler address. `jobs` is 1 by default, or as many as the executor has room for.
        """
        from fewruns.workers.loop import Limits, work

        work(self, simulator, Limits(jobs, max_runs, give_up_after), executor=executor, lease_seconds=lease_seconds)
        return self.status()
