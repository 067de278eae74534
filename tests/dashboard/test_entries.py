"""Results that are typed or uploaded."""

import pytest

from tests.support.specs import FILLING


@pytest.fixture
def lab(create, http):
    """A campaign with one pending run, and a way to send its forms."""
    campaign = create(outputs=["y", {"name": "z", "axis": [0, 1]}], **FILLING)
    campaign.ask()
    return campaign, lambda action, **body: http.post(f"/campaigns/{campaign.name}/{action}", **body)


@pytest.mark.parametrize(
    ("y", "z", "stored"),
    [
        ("1.234", "1.5, 2", {"y": 1.234, "z": [1.5, 2]}),
        (" −2,5e3 ", "1,5; 2,25", {"y": -2500, "z": [1.5, 2.25]}),
        ("0", "", {"y": 0, "z": None}),
        ("", "nan\t4", {"y": None, "z": [None, 4]}),
    ],
)
def test_numbers_are_read_as_people_type_them(lab, y, z, stored):
    campaign, send = lab
    assert send("result", data={"run": "1", "output-0": y, "output-1": z}).status_code == 200
    assert campaign.inspect(1).outputs == stored


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"output-0": "high"}, "is not a number"),
        ({"output-1": "1 2 3"}, "has 2 steps"),
        ({}, "either the result"),
        ({"output-0": "1", "error": "spilt"}, "either the result"),
        ({"output-0": "1", "run": "9"}, "has no run 9"),
        ({"output-0": "1", "run": "one"}, "number"),
    ],
)
def test_a_bad_entry_names_its_cause_and_stores_nothing(lab, form, cause):
    campaign, send = lab
    answer = send("result", data={"run": "1"} | form)
    assert answer.is_client_error and cause in answer.text
    assert campaign.inspect(1).state == "pending"


def test_a_failure_can_be_typed(lab):
    campaign, send = lab
    assert "as failed" in send("result", data={"run": "1", "error": "spilt"}).text
    assert campaign.inspect(1).error == "spilt"


def test_an_upload_lists_every_faulty_row(lab):
    campaign, send = lab
    answer = send("runs", files={"file": ("runs.csv", b"x1,x2,y,z[0],z[1]\n7,0,1,1,1\n0,0,1,1,1\n0,8,1,1,1\n")})
    assert answer.status_code == 422 and "row 2" in answer.text and "row 4" in answer.text
    assert campaign.status().counts.completed == 0


def test_a_paused_campaign_says_why_it_gives_no_worksheet(lab):
    campaign, send = lab
    campaign.pause()
    answer = send("worksheet", data={"count": "3"})
    assert answer.status_code == 409 and "paused" in answer.text
