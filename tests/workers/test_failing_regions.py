"""x1 + 2·x2, which fails on the fifth of the space where x1 > 0.8."""

import re
from itertools import combinations, cycle
from math import dist

import pytest

from tests.support.specs import linear, make_spec

JSON = {"Content-Type": "application/json"}
FAILURES = ['{"error": "mesh failed"}', *(f'{{"outputs": {{"y": {it}}}}}' for it in ("null", "NaN", "1e999"))]


@pytest.fixture(scope="module")
def campaign(client, http):
    campaign, failures = client.create(make_spec(budget=60)), cycle(FAILURES)
    for run in campaign:
        if run.inputs["x1"] <= 0.8:
            run.tell(linear(run.inputs))
            continue
        for body in (next(failures), next(failures)):  # Two, so that every spelling is met however few runs fail.
            told = http.post(f"{campaign.path}/runs/{run.id}/result", content=body, headers=JSON)
            assert (told.status_code, told.json()["state"]) == (200, "failed") and told.json()["error"]
    return campaign


def test_indices_come_from_the_other_runs_with_a_warning_that_says_where(campaign):
    output = campaign.indices().outputs["y"]
    assert [index.estimate for index in output.first.values()] == pytest.approx([0.2, 0.8], abs=0.01)
    (message,) = [notice.message for notice in output.warnings if notice.code == "clustered_failures"]
    edge, share = re.search(r"where x1 ≥ ([\d.]+)\. That holds about (\d+)%", message).groups()
    assert float(edge) == pytest.approx(0.8, abs=0.05) and int(share) == pytest.approx(20, abs=5)


def test_proposals_leave_the_failing_region_and_repeat_no_failed_point(campaign):
    runs = campaign.runs()
    assert len(runs) == 60 and sum(run.state == "failed" for run in runs[30:]) < 3
    failed = [list(run.inputs.values()) for run in runs if run.state == "failed"]
    assert min(dist(*pair) for pair in combinations(failed, 2)) > 0.01
