import json
import random
import tomllib

import pytest

from fewruns.errors import InvalidInput
from fewruns.server.tables.drafting import draft_spec
from fewruns.server.tables.opening import Source
from tests.support.requirements import require_data
from tests.support.specs import FILLING
from tests.tables.sheets import as_csv, as_xlsx, rows_of, values

NO_SERVER = {"FEWRUNS_URL": "", "FEWRUNS_TOKEN": ""}
CARDIAC = {
    "TAT,a": {"CVf,a": 0.85, "kBB": 0.14, "k,ft,a": 0.04},
    "TAT,v": {"CVf,v": 0.49, "kFEC": 0.47, "k,ft,v": 0.06},
}


def draft(body, *results):
    return tomllib.loads(draft_spec("lab", [Source(body)], results, None))


def test_the_bench_round_trip(cli, create, tmp_path):
    name = create(**FILLING).name
    assert "Wrote 12 runs" in cli("ask", name, "--count", 12, "--output", "plate.xlsx").stdout
    header, *rows = rows_of((tmp_path / "plate.xlsx").read_bytes())
    rows[0][3], rows[1][3] = 1.5, "much"
    (tmp_path / "plate.xlsx").write_bytes(as_xlsx([header, *rows]))
    assert "row 3, column 'y'" in cli("import", name, "plate.xlsx", "--dry-run", status=1).stderr
    (tmp_path / "plate.xlsx").write_bytes(as_xlsx([header, rows[0], *rows[2:]]))
    assert "1 completed, 0 added, 10 skipped" in cli("import", name, "plate.xlsx").stdout
    cli("export", name, "all.csv")
    exported = rows_of((tmp_path / "all.csv").read_bytes())
    assert [row[-1] for row in exported[1:]] == ["completed"] + ["pending"] * 11
    assert rows_of(cli("export", name).stdout.encode()) == exported


def test_the_heart_model_gives_its_known_totals_however_it_is_saved(cli, tmp_path):
    files = [require_data(f"cardiac/eikonal_{part}.csv") for part in ("parameters", "outputs")]
    cli("init", *files, "--output", "heart.toml", env=NO_SERVER)
    found = json.loads(cli("analyze", "heart.toml", *files, "--json", env=NO_SERVER).stdout)["outputs"]
    for output, totals in CARDIAC.items():
        for name, index in found[output]["total"].items():
            assert index["estimate"] == pytest.approx(totals.get(name, 0), abs=0.02)

    spec = tomllib.loads((tmp_path / "heart.toml").read_text())
    header, *rows = (left + right for left, right in zip(*(rows_of(it.read_bytes()) for it in files), strict=True))
    numbers = [list(map(float, row)) for row in rows]
    continental = as_csv([header, *([cell.replace(".", ",") for cell in row] for row in rows)], ";")
    for body in (continental, as_xlsx([header, *numbers])):
        assert values(body, **spec) == numbers
        assert draft(body, *CARDIAC)["inputs"] == spec["inputs"]


def test_a_lab_table_is_drafted_and_analysed(cli, tmp_path):
    rng, rows = random.Random(1), [["Run", "kind", "x", "y", "notes"]]
    for number in range(30):
        kind, x = number % 3, (number + rng.random()) / 30
        rows.append([number, "abc"[kind], x, "n/a" if number == 7 else kind + x, "ok"])
    (tmp_path / "my runs.xlsx").write_bytes(as_xlsx(rows))
    (tmp_path / "spec.toml").write_text(cli("init", "my runs.xlsx", env=NO_SERVER).stdout)
    done = cli("analyze", "spec.toml", "my runs.xlsx", "--json", env=NO_SERVER)
    found = json.loads(done.stdout)
    assert found["runs"] == 29 and "'Run', 'notes'" in done.stderr
    assert found["outputs"]["y"]["total"]["kind"]["estimate"] == pytest.approx(8 / 9, abs=0.02)
    (tmp_path / "bad.csv").write_text("kind,x,y\na,7,1\nd,0.5,1\n")
    errors = cli("analyze", "spec.toml", "bad.csv", status=1, env=NO_SERVER).stderr
    assert "row 2, column 'x'" in errors and "row 3, column 'kind'" in errors


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_draft_guesses_each_kind_of_column(separator):
    rows = [["Trial 4"], ["", "ID", "a,b", "dose", "n", "on", "metal", "g", "T[0]", "T[2.5]", "note"]]
    for at in range(12):
        metal = ["tin", "Tin ", "zinc"][at % 3]
        rows.append([at, at, 0.1234 + at / 7, 10.0 ** (at / 2 - 5), at % 4, at % 2 == 0, metal, 9.81, at, at / 2, "ok"])
    spec = draft(as_csv(rows, separator))
    assert spec["outputs"] == [{"name": "T", "axis": [0, 2.5]}]
    assert [list(law.values()) for law in spec["inputs"]] == [
        ["a,b", "uniform", 0.12, 1.7],
        ["dose", "loguniform", 1e-5, 3.17],
        ["n", "integer", 0, 3],
        ["on", "categorical", [False, True]],
        ["metal", "categorical", ["Tin", "zinc"]],
        ["g", "constant", 9.81],
    ]


def test_a_draft_takes_the_outputs_that_are_named():
    body = b"yield,x,cost\n0.5,1.5,3.5\n0.7,2.5,1.5\n"
    assert draft(body, "Yield", "cost")["outputs"] == ["yield", "cost"]
    with pytest.raises(InvalidInput, match="no column 'mass'"):
        draft(body, "mass")
    with pytest.raises(InvalidInput, match="row of names"):
        draft(b"1,2\n3,4\n")
