"""Random sequences of requests, against a reference model that fits on a page."""

import random
from collections import Counter
from dataclasses import dataclass

import pytest

from fewruns.errors import Conflict, LeaseLost
from tests.support.specs import FILLING, make_spec

BUDGET, ATTEMPTS = 14, 2


@dataclass
class Modelled:
    inputs: dict
    state: str = "pending"
    y: float | None = None
    lease: str = "held"  # held, expired or released
    expiries: int = 0
    earlier: tuple = ()  # Values that were corrected away.


class Machine:
    def __init__(self, client, seed):
        self.campaign = client.create(make_spec(**FILLING | {"budget": BUDGET}, max_attempts=ATTEMPTS))
        self.random, self.runs, self.proposed = random.Random(seed), {}, 0
        self.expired = []  # Oldest first.

    def step(self):
        action = self.random.choice(
            [self.ask] * 3
            + [self.expire] * 2
            + [self.heartbeat, self.release, self.tell, self.tell, self.fail, self.correct, self.bring]
        )
        if action in (self.ask, self.bring):
            action()
        elif self.runs:
            run_id = self.random.choice(list(self.runs)[-5:] if self.random.random() < 0.7 else list(self.runs))
            action(run_id, self.runs[run_id])

    def ask(self):
        batch = self.campaign.ask()
        lapsed = [key for key, run in self.runs.items() if run.state == "pending" and run.lease == "released"]
        lapsed += [
            key for key in self.expired if (self.runs[key].state, self.runs[key].lease) == ("pending", "expired")
        ]
        for run_id in lapsed:
            run = self.runs[run_id]
            run.expiries += run.lease == "expired"
            if run.expiries < ATTEMPTS:
                run.lease = "held"
                assert [(it.id, it.inputs) for it in batch] == [(run_id, run.inputs)]
                return
            run.state = "failed"
        if self.proposed < BUDGET:
            self.proposed += 1
            assert batch[0].inputs not in [run.inputs for run in self.runs.values()]
            self.runs[len(self.runs) + 1] = Modelled(batch[0].inputs)
        else:
            assert batch.state == ("waiting" if any(it.state == "pending" for it in self.runs.values()) else "finished")

    def heartbeat(self, run_id, run, seconds=3600, lease="held"):
        if run.state != "pending" or run.lease == "released":
            with pytest.raises(LeaseLost):
                self.campaign.heartbeat(run_id)
        else:
            self.campaign.heartbeat(run_id, lease_seconds=seconds)
            run.lease = lease

    def expire(self, run_id, run):
        self.heartbeat(run_id, run, 1e-6, "expired")
        self.expired = [key for key in self.expired if key != run_id] + [run_id]

    def release(self, run_id, run):
        self.campaign.release(run_id)
        run.lease = "released"

    def tell(self, run_id, run):
        y = self.random.choice([1.0, 2.0])  # So that repeats and conflicts are both common.
        if run.y in (None, y) or y in run.earlier:
            self.campaign.tell(run_id, y)
            if run.y is None:
                run.y, run.state = y, "excluded" if run.state == "excluded" else "completed"
        else:
            with pytest.raises(Conflict):
                self.campaign.tell(run_id, y)

    def fail(self, run_id, run):
        try:
            self.campaign.fail(run_id, f"error {self.random.random()}")
        except Conflict:
            assert run.y is not None
        else:
            assert run.y is None
            run.state = "failed" if run.state == "pending" else run.state

    def correct(self, run_id, run):
        y, excluded = self.random.random(), self.random.random() < 0.3
        self.campaign.correct(run_id, {"y": y}, excluded=excluded, reason="checked again")
        run.earlier, run.y, run.state = (*run.earlier, run.y), y, "excluded" if excluded else "completed"

    def bring(self):
        inputs = {"x1": self.random.random(), "x2": self.random.random()}
        self.campaign.add_runs([{"inputs": inputs, "outputs": {"y": 1}}])
        self.runs[len(self.runs) + 1] = Modelled(inputs, "completed", 1)

    def check(self):
        stored = {run.id: (run.inputs, run.state, (run.outputs or {}).get("y")) for run in self.campaign.runs()}
        assert stored == {run_id: (run.inputs, run.state, run.y) for run_id, run in self.runs.items()}
        status, counts = self.campaign.status(), Counter(run.state for run in self.runs.values())
        assert Counter(dict(status.counts), excluded=status.excluded) == counts
        assert (status.state == "finished") == (self.proposed == BUDGET and not counts["pending"])


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_the_server_agrees_with_the_model(start_server, request, database):
    settings = {} if database == "sqlite" else {"database": request.getfixturevalue("new_postgres")()}
    server = start_server(**settings)
    machines = [Machine(server.client(), f"{database} {seed}") for seed in range(3)]
    for step in range(100):
        if step == 40:
            server.stop()
            server.start()
        for machine in machines:
            machine.step()
            machine.check()
