"""Results: repeated, conflicting, missing, corrected, and brought from outside."""

import math

import numpy as np
import pytest

from fewruns.errors import Conflict, InvalidInput, NotFound
from tests.support.specs import FILLING, linear, uniform


def outside(x1=0.5, x2=0.5, **fields):
    return {"inputs": {"x1": x1, "x2": x2}, "outputs": {"y": 1.5}, **fields}


def test_a_repeat_changes_nothing_and_a_different_value_goes_into_the_history(create):
    campaign = create(**FILLING)
    (run,) = campaign.ask()
    assert run.tell(1.5) == run.tell(1.5)
    for _ in range(2):
        with pytest.raises(Conflict, match="history"):
            run.tell(2.5)
    (stored,) = campaign.runs()
    (event,) = campaign.inspect(run.id).history
    assert (stored.outputs, event.kind, event.after["outputs"]) == ({"y": 1.5}, "conflict", {"y": 2.5})


def test_the_indices_follow_a_correction_and_the_history_shows_both_values(create):
    campaign = create(**FILLING)
    mistyped, *others = campaign.ask(20)
    right = linear(mistyped.inputs)
    mistyped.tell(1500)
    for run in others:
        run.tell(linear(run.inputs))
    assert campaign.indices().outputs["y"].mean != pytest.approx(1.5, abs=0.01)
    assert campaign.exclude(1, reason="looks wrong").state == "excluded"
    assert campaign.indices().runs == 19
    history = campaign.correct(1, right, excluded=False, reason="wrong unit").history
    assert [(it.author, it.reason) for it in history] == [("admin", "looks wrong"), ("admin", "wrong unit")]
    assert (history[1].before["outputs"], history[1].after["outputs"]) == ({"y": 1500}, right)
    assert campaign.indices().runs == 20
    assert campaign.indices().outputs["y"].first["x2"].estimate == pytest.approx(0.8, abs=0.005)
    assert mistyped.tell(1500).outputs == right


@pytest.mark.parametrize(
    "body",
    ['{"error": "mesh\\u0000"}', *(f'{{"outputs": {{"y": {it}}}}}' for it in ("null", "NaN", "1e999", "-Infinity"))],
)
def test_a_run_with_no_finite_output_has_failed_with_a_reason(create, http, body):
    campaign = create(**FILLING)
    campaign.ask()
    answer = http.post(f"{campaign.path}/runs/1/result", content=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, answer.json()["state"]) == (200, "failed")
    assert answer.json()["error"]


def test_the_other_outputs_are_kept_when_one_is_missing(create):
    campaign = create(outputs=["y", "z", {"name": "t", "axis": [0, 1]}], **FILLING)
    stored = campaign.ask()[0].tell({"y": np.float32(0.5), "t": np.array([0.1 + 0.2, np.nan])})
    assert (stored.state, stored.outputs) == ("completed", {"y": 0.5, "z": None, "t": [0.1 + 0.2, None]})


def test_a_long_log_keeps_its_end(create):
    error = create(**FILLING).ask()[0].fail("step\n" * 10_000 + "diverged \udcff").error
    assert (len(error), error[-10:]) == (10_000, "diverged ?")


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [({"Y": 1}, "no such output"), ({"y": [1]}, "one number"), ({"t": [1]}, "2 steps"), ({"y": "high"}, "number")],
)
def test_a_misshapen_result_is_refused_and_can_be_sent_again(create, outputs, cause):
    campaign = create(outputs=["y", {"name": "t", "axis": [0, 1]}], **FILLING)
    (run,) = campaign.ask()
    with pytest.raises(InvalidInput, match=cause):
        run.tell(outputs)
    assert run.tell({"y": 1}).state == "completed"
    with pytest.raises(NotFound):
        campaign.tell(10**30, {"y": 1})


def test_a_result_may_carry_the_inputs_really_used(create):
    campaign = create(**FILLING)
    (run,) = campaign.ask()
    assert run.tell(1, inputs={"x1": 0.25}).inputs == run.inputs | {"x1": 0.25}
    assert campaign.inspect(1).history[0].before["inputs"] == run.inputs


def test_rows_are_added_all_or_nothing_and_every_fault_is_named(create):
    campaign = create(inputs=[uniform("x1"), uniform("x2", -math.pi, math.pi)], **FILLING)
    campaign.ask()
    good = [outside(x2=3.1416), {"id": 1, "outputs": {"y": 2}}, outside(outputs=None, error="crashed")]
    with pytest.raises(InvalidInput) as refusal:
        campaign.add_runs([*good, outside(x1=7), outside(inputs={"x1": 0}), outside(id=9)])
    assert [(fault.row, fault.column) for fault in refusal.value.faults] == [(4, "x1"), (5, "x2"), (6, None)]
    tally = {"added": 2, "completed": 1, "failed": 1, "skipped": 0}
    assert dict(campaign.add_runs(good, dry_run=True)) == tally | {"dry_run": True}
    assert [run.state for run in campaign.runs()] == ["pending"]
    assert dict(campaign.add_runs(good)) == tally | {"dry_run": False}
    assert [run.state for run in campaign.runs()] == ["completed", "completed", "failed"]


def test_runs_come_in_pages(create, http):
    campaign = create(**FILLING)
    campaign.add_runs(outside(x1=index / 1004) for index in range(1005))
    assert [run.inputs["x1"] for run in campaign.runs()] == [index / 1004 for index in range(1005)]
    pages = [http.get(f"{campaign.path}/runs", params={"after": after, "limit": 5}).json() for after in (995, 1000)]
    assert [(len(page["runs"]), page["next"]) for page in pages] == [(5, 1000), (5, None)]


def test_an_output_can_be_told_later_but_not_changed(create):
    campaign = create(outputs=["y", "z"], **FILLING)
    (run,) = campaign.ask()
    for outputs in {"y": 1.5}, {"z": 2.0}, {"z": 2.0}, {"y": 1.5}:
        campaign.tell(run.id, outputs)
    with pytest.raises(Conflict):
        campaign.tell(run.id, {"y": 1.5, "z": 2.000000001})
    stored = campaign.inspect(run.id)
    assert stored.outputs == {"y": 1.5, "z": 2.0}
    assert [event.kind for event in stored.history] == ["replaced", "conflict"]
