import io
import math
import struct
import zipfile
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewruns.errors import InvalidInput
from fewruns.server.tables import delimited, workbook
from tests.support.specs import FILLING, uniform
from tests.tables.sheets import as_csv, as_xlsx, counts, rows_of, values

FORMATS = pytest.mark.parametrize("format", ["csv", "xlsx"])
LEVELS = ["; rm x", "=2+2", "-", "@a", "'=q", "007", "<r>x</r>", "_x0041_", 'é, "b"']
EVERY_KIND = {
    "inputs": [
        uniform("=1+1", 0.1, 0.3),
        {"name": "<b>x</b>", "distribution": "loguniform", "lower": 1e-5, "upper": 0.1},
        {"name": "$a$", "distribution": "categorical", "values": LEVELS},
        {"name": "n", "distribution": "integer", "lower": -3, "upper": 3},
        {"name": "on", "distribution": "categorical", "values": [True, False]},
        {"name": "site", "distribution": "constant", "value": "+north"},
        {"name": "g", "distribution": "constant", "value": 9.81},
        {"name": "wind", "distribution": "disk", "radius": 0.7, "axes": ["u", "v"], "coordinates": "cartesian"},
    ],
    "outputs": ["TAT,a", {"name": "T", "axis": [0, 0.5, 10]}],
    "initial_design": {"size": 18},
    **FILLING,
}


def content(campaign, *states):
    return [repr((run.state, run.inputs, run.outputs, run.error)) for run in campaign.runs() if run.state in states]


@pytest.fixture
def full(create):
    campaign = create(**EVERY_KIND)
    *told, failed, excluded, _pending = campaign.ask(18)
    results = [
        {"id": run.id, "outputs": {"TAT,a": 0.1 * run.id if run.id % 3 else None, "T": [1 / 3, None, -1e-300 * run.id]}}
        for run in [*told, excluded]
    ]
    rim = told[0].inputs | {"u": 0.7 * math.cos(1), "v": 0.7 * math.sin(1), "=1+1": 0.3, "<b>x</b>": 1e-5}
    error = '=HYPERLINK("x")\nline two'
    campaign.add_runs([*results, {"id": failed.id, "error": error}, {"inputs": rim, "outputs": {"TAT,a": 1e22}}])
    campaign.exclude(excluded.id, reason="spilt")
    return campaign


@FORMATS
def test_an_export_comes_back_bit_for_bit(full, create, format):
    body, copy = full.table(format), create(**EVERY_KIND)
    assert counts(full.import_table(body)) == {"skipped": 19}
    assert counts(copy.import_table(body)) == {"added": 17, "failed": 1, "skipped": 2}
    assert content(copy, "completed", "failed") == content(full, "completed", "failed")
    assert counts(copy.import_table(body)) == {"skipped": 19}


def test_text_stays_text_in_a_spreadsheet(full):
    body = full.table("xlsx")
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(body)).read("xl/worksheets/sheet1.xml")
    sheet = openpyxl.load_workbook(io.BytesIO(body)).active
    assert [(it.value, it.data_type) for it in sheet[1][1:4]] == [("=1+1", "s"), ("<b>x</b>", "s"), ("$a$", "s")]
    assert {"; rm x", "=2+2", "007"} <= {cell.value for cell in sheet["D"] if cell.data_type == "s"}
    cells = [cell for row in rows_of(full.table("csv")) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@")) or cell == "-"]


def test_runs_become_a_data_frame_and_come_back(full, create):
    pytest.importorskip("pandas")
    frame = full.runs().to_pandas()
    assert list(frame.columns[-6:]) == ["TAT,a", "T[0]", "T[0.5]", "T[10]", "fewruns_error", "fewruns_state"]
    assert (frame.loc[2, "TAT,a"], frame["T[0.5]"].dtype, frame["on"].dtype) == (0.2, float, bool)
    plain = create(**FILLING)
    plain.add_runs([{"inputs": {"x1": 0.1, "x2": 1 / 3}, "outputs": {"y": 1.234}}])
    assert counts(plain.import_table(plain.runs().to_pandas())) == {"skipped": 1}


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=20, max_size=50))
def test_every_float_survives_both_formats(numbers):
    header, rows = ["x1", "x2", "y"], [[0.5, 0.5, number] for number in numbers]
    for body in (delimited.write(header, rows), workbook.write(header, rows, range(0))):
        assert [struct.pack("d", row[2]) for row in values(body)] == [struct.pack("d", it) for it in numbers]
        assert [float(row[2]) for row in rows_of(body)[1:]] == numbers


@FORMATS
def test_a_worksheet_is_filled_in_bit_by_bit(create, tmp_path, format):
    campaign, path = create(lease_seconds=60, **FILLING), tmp_path / f"plate.{format}"
    batch = campaign.worksheet(path, 5)
    assert batch[0].lease_expires > datetime.now(UTC) + timedelta(days=13)
    header, *rows = rows_of(path.read_bytes())
    assert header == ["fewruns_run", "x1", "x2", "y", "fewruns_error"]
    rows = [[tag, f"{float(x1):.9g}", f"{float(x2):.9g}", None, None] for tag, x1, x2, *_ in rows]
    save = as_csv if format == "csv" else as_xlsx
    rows[0][3], rows[1][1:4], rows[2][4] = 1.5, [0.42, None, 2.5], "contaminated"
    done = campaign.import_table(save([header, *rows[::-1]]))
    assert counts(done) == {"completed": 3, "failed": 1, "skipped": 2}
    assert done.notes[-1] == "Rows with other settings than those proposed: 5."
    runs = campaign.runs()
    assert [run.state for run in runs] == ["completed", "completed", "failed", "pending", "pending"]
    assert [runs[0].inputs, runs[1].inputs] == [batch[0].inputs, batch[1].inputs | {"x1": 0.42}]
    assert runs[2].error == "contaminated"

    rows[3][3], rows[2][3:] = 4.5, [3.5, None]
    assert counts(campaign.import_table(save([header, *rows]))) == {"completed": 2, "skipped": 3}
    rows[0][3] = 9
    with pytest.raises(InvalidInput, match="row 2: run 1 has a different result"):
        campaign.import_table(save([header, *rows]))


def test_only_its_own_tag_completes_a_run(create, tmp_path):
    campaign, other = create(**FILLING), create(**FILLING)
    campaign.worksheet(tmp_path / "ours.csv", 2)
    other.worksheet(tmp_path / "theirs.csv")
    ours, theirs = (rows_of((tmp_path / name).read_bytes())[1][0] for name in ("ours.csv", "theirs.csv"))
    tags = ["", theirs, ours.replace("run-1-", "run-2-"), "1"]
    body = as_csv([["id", "fewruns_run", "x1", "x2", "y"], *([1, tag, 0.5, 0.5, y] for y, tag in enumerate(tags))])
    done = campaign.import_table(body)
    assert counts(done) == {"added": 4} and "outside runs: 3, 4, 5" in done.notes[-1]
    with pytest.raises(InvalidInput, match="row 3: run 1 is listed twice"):
        campaign.import_table(as_csv([["fewruns_run", "y"], [ours, 1], [ours, 2]]))
    assert counts(campaign.import_table(as_csv([["fewruns_run", "y"], [ours, 1]]))) == {"completed": 1}


def test_a_worksheet_that_cannot_be_written_leases_nothing(create, tmp_path):
    campaign = create(**FILLING)
    (tmp_path / "plate.csv").write_text("results")
    for name, error in (("plate.csv", InvalidInput), ("plate.txt", InvalidInput), ("no/plate.csv", OSError)):
        with pytest.raises(error):
            campaign.worksheet(tmp_path / name)
    assert (tmp_path / "plate.csv").read_text() == "results" and not campaign.runs()
    campaign.pause()
    assert campaign.worksheet(tmp_path / "new.csv").state == "paused" and not (tmp_path / "new.csv").exists()


def test_worksheets_over_plain_http(create, http):
    campaign = create(**FILLING)
    answer = http.post(f"{campaign.path}/worksheet", json={"count": 3})
    assert answer.headers["Fewruns-State"] == "running" and ".xlsx" in answer.headers["Content-Disposition"]
    header, *rows = rows_of(answer.content)
    rows[0][3] = 1
    headers = {"Content-Type": answer.headers["Content-Type"]}
    assert (
        http.post(f"{campaign.path}/runs", content=as_xlsx([header, *rows]), headers=headers).json()["completed"] == 1
    )
    left = rows_of(http.get(f"{campaign.path}/worksheet?format=csv").content)
    assert [row[0] for row in left[1:]] == [row[0] for row in rows[1:]]
