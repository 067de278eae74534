"""Requests that are too large or misaddressed get a refusal that names the cause."""

import pytest

from fewruns.errors import InvalidInput, TooLarge
from fewruns.schemas import limits
from tests.support.specs import FILLING, uniform

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("fields", "limit"),
    [
        ({"inputs": [uniform(f"x{index}") for index in range(201)]}, "200"),
        ({"outputs": ["y", {"name": "t", "axis": list(range(10_000))}]}, "10,000"),
        ({"budget": 100_001}, "100000"),
    ],
)
def test_a_spec_past_a_limit_is_refused_with_the_limit(create, fields, limit):
    with pytest.raises(InvalidInput, match=limit):
        create(**fields)


def test_a_campaign_at_the_limits_works(create):
    inputs = [uniform(f"x{index}") for index in range(200)]
    campaign = create(inputs=inputs, outputs=[{"name": "t", "axis": list(range(10_000))}], **FILLING | {"budget": 2})
    assert len(campaign.ask()[0].tell({"t": [0.1] * 10_000}).outputs["t"]) == 10_000


def test_rows_past_the_limit_of_runs_are_refused(create):
    campaign = create(inputs=[uniform("x")], **FILLING)
    campaign.ask()
    with pytest.raises(TooLarge, match="100,001"):
        campaign.add_runs([{"inputs": {"x": 0}, "error": ""}] * limits.RUNS)


@pytest.mark.parametrize(
    ("path", "options", "status", "cause"),
    [
        ("/ask", {"json": {"count": 1001}}, 422, "1000"),
        ("/ask", {"content": b"[" * 100_000, "headers": JSON}, 413, "nested"),
        ("/runs", {"content": b"[" * 100_000, "headers": JSON}, 413, "nested"),
        ("/ask", {"content": b" " * (limits.BODY_BYTES + 1), "headers": JSON}, 413, "8 MiB"),
        ("/ask", {"content": [b" " * 2**20] * 9, "headers": JSON}, 413, "8 MiB"),
        ("/ask", {"content": b"{'count': 1}", "headers": JSON}, 400, "line 1 column 2"),
        ("/ask", {"content": rb'{"worker": "\ud800"}', "headers": JSON}, 400, "not valid JSON"),
        ("/ask", {"content": b'{"wait": NaN}', "headers": JSON}, 422, "wait"),
        ("/ask", {"data": {"count": 1}}, 415, "Content-Type: application/json"),
        ("/ask/", {}, 404, "no such route"),
        ("/runs/1/result", {}, 422, "JSON body"),
        ("/runs?dryrun=true", {"json": {"runs": []}}, 422, "dryrun: unknown query parameter"),
        ("/runs?dry_run=maybe", {"json": {"runs": []}}, 422, "dry_run"),
        ("/indices", {}, 405, "Not Allowed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_as_a_problem(create, http, path, options, status, cause):
    campaign = create(**FILLING)
    answer = http.post(campaign.path + path, **options)
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert cause in answer.json()["detail"]
    assert campaign.runs() == []
