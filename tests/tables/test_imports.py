import math
import random

import pytest

from fewruns.errors import InvalidInput
from tests.support.specs import FILLING, uniform
from tests.tables.sheets import as_csv, as_xlsx, counts

HEADER = ["x1", "x2", "y"]


def stored(campaign):
    return [(run.state, run.inputs, run.outputs) for run in campaign.runs()]


def test_an_untidy_file_is_the_clean_one_and_is_added_once(create):
    untidy = (
        "\ufeffBench log, week 3;;;;\r\n\r\nX1;X2;Y;Notes;\r\n0,5;0,25;1,0;first;\r\n;;;;\r\n"
        "0,125;0,75;#DIV/0!;no signal;\r\n1;0;1;;\r\n\r\n"
    ).encode()
    clean, campaign = create(**FILLING), create(**FILLING)
    clean.import_table(b"x1,x2,y\n0.5,0.25,1\n0.125,0.75,nan\n1,0,1\n")
    first = campaign.import_table(untidy)
    assert counts(first) == {"added": 3, "failed": 1}
    assert first.notes == ["Columns left out: 'Notes'."]
    assert counts(campaign.import_table(untidy)) == {"skipped": 3}
    assert stored(campaign) == stored(clean)
    assert campaign.inspect(2).error == "y: #DIV/0!"


def test_every_fault_is_listed_and_nothing_is_stored(create, http):
    campaign = create(inputs=[uniform("x1", -math.pi, math.pi), uniform("x2")], **FILLING)
    rows = [["Title"], HEADER, [3.1416, 0.5, 1], [7, 0.5, 1], [0, 0.5, "oops"], [0, None, 1]]
    for dry_run in (True, False):
        with pytest.raises(InvalidInput) as caught:
            campaign.import_table(as_xlsx(rows), dry_run=dry_run)
        assert [(it.row, it.column) for it in caught.value.faults] == [(4, "x1"), (5, "y"), (6, "x2")]
    answer = http.post(f"{campaign.path}/runs", content=as_csv(rows), headers={"Content-Type": "text/csv"})
    assert answer.status_code == 422 and "row 4, column 'x1': 7 is outside" in answer.text
    assert counts(campaign.import_table(as_csv(rows[:3]), dry_run=True)) == {"added": 1}
    assert not campaign.runs()
    assert counts(campaign.import_table(as_csv(rows[:3]))) == {"added": 1}


def test_a_file_that_covers_little_of_a_law_gets_a_warning(create):
    campaign, rng = create(), random.Random(0)
    points = [(rng.random() / 10, rng.random()) for _ in range(30)]
    campaign.import_table(as_csv([HEADER, *([a, b, a + 2 * b] for a, b in points)]))
    assert any("coverage" in it.code and "x1" in it.message for it in campaign.indices().outputs["y"].warnings)


def test_true_repeats_are_kept_and_copies_are_not(create):
    campaign, twice = create(**FILLING), [HEADER, [0.5, 0.5, 1.5], [0.5, 0.5, 1.5]]
    assert counts(campaign.import_table(as_csv(twice))) == {"added": 2}
    assert counts(campaign.import_table(as_csv([*twice, twice[1]]))) == {"added": 1, "skipped": 2}
    another = campaign.import_table(as_csv([HEADER, [0.5, 0.5, 1.6]]))
    assert counts(another) == {"added": 1} and "are repeats: 2" in another.notes[0]
    assert counts(campaign.import_table(as_csv(twice), replicates=True)) == {"added": 2}


@pytest.mark.parametrize("digits", [6, 9, 15])
def test_rows_that_a_spreadsheet_has_rounded_are_still_copies(create, digits):
    campaign, rng = create(**FILLING), random.Random(digits)
    rows = [[rng.random(), rng.random(), rng.gauss(0, 1e5)] for _ in range(500)]
    campaign.import_table(as_csv([HEADER, *rows]))
    rounded = [[f"{value:.{digits}g}" for value in row] for row in rows]
    near = [*rows[0][:2], rows[0][2] * (1 + 1e-9)]
    assert counts(campaign.import_table(as_csv([HEADER, near, *rounded]))) == {"added": 1, "skipped": 500}


def test_an_old_file_does_not_undo_a_correction(create):
    campaign, body = create(**FILLING), as_csv([HEADER, [0.5, 0.5, 1500], [0.25, 0.5, 9]])
    campaign.import_table(body)
    campaign.correct(1, {"y": 1.5}, reason="typo")
    campaign.exclude(2, reason="spilt")
    before = stored(campaign)
    assert counts(campaign.import_table(body)) == {"skipped": 2}
    assert stored(campaign) == before


def test_a_growing_file_fills_in_its_own_runs(create):
    campaign, header = create(outputs=["y", "z"], **FILLING), [*HEADER, "z"]
    monday = as_csv([header, [0.5, 0.5, 1, None], [0.25, 0.5, "#N/A", None], [1, 1, None, None]])
    assert counts(campaign.import_table(monday)) == {"added": 2, "failed": 1, "skipped": 1}
    friday = as_csv([header, [0.5, 0.5, 1, 2], [0.25, 0.5, 3, None], [1, 1, 4, 5]])
    assert counts(campaign.import_table(friday)) == {"added": 1, "completed": 2}
    assert [run.outputs for run in campaign.runs()] == [{"y": 1, "z": 2}, {"y": 3, "z": None}, {"y": 4, "z": 5}]
    assert campaign.inspect(1).history[0].before["outputs"] == {"y": 1, "z": None}
    assert counts(campaign.import_table(monday)) == counts(campaign.import_table(friday)) == {"skipped": 3}


def test_a_header_alone_is_an_error(create):
    with pytest.raises(InvalidInput, match="no runs"):
        create(**FILLING).import_table(b"x1,x2,y\n")
