import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewruns.errors import InvalidInput, Malformed, TooLarge
from tests.support.specs import uniform
from tests.tables.sheets import as_csv, as_xlsx, read, saved, values

HEADER, CLEAN = ["x1", "x2", "y"], [[0.5, 0.25, 1234.5], [0.125, 1.0, -2.0]]
SAME = {
    "clean": "x1,x2,y\n0.5,0.25,1234.5\n0.125,1,-2\n",
    "semicolons": "x1;x2;y\r\n0,5;0,25;1.234,5\r\n0,125;1;-2\r\n",
    "tabs in utf-16": "x1\tx2\ty\r\n0.5\t0.25\t1,234.5\r\n0.125\t1\t-2".encode("utf-16"),
    "old mac": "x1,x2,y\r0.5,0.25,1234.5\r0.125,1,-2\r",
    "separator line": "sep=;\nx1;x2;y\n0,5;0,25;1 234,5\n0,125;1;−2\n",
    "numpy": "# x1 x2 y\n 5.0e-01  2.5e-01  1.2345e+03\n 1.25e-01  1.0e+00 -2.0e+00\n",
    "fortran": "x1 x2 y\n.5 2.5D-01 1.2345D+03\n.125 1. -2.\n",
    "quoted commas": '"x1","x2","y"\n"0,5","0,25","1234,5"\n"0,125","1","-2"\n',
    "padded": " X1 , x 2 ,Y (kg)\n 0.5 , 0.25 , 1234.5 \n0.125 ,1 , -2\n",
    "pandas index": ",y,x2,x1\n0,1234.5,0.25,0.5\n1,-2,1,0.125\n",
    "title": "Trial of y, May\n\nBy,Ann\nx1,x2,y\n0.5,0.25,1234.5\n,,\n\n0.125,1,-2\n,,\n",
    "units": "x1,x2,y\nm/s,-,kg\n0.5,0.25,1234.5\n0.125,1,-2\n",
    "header again": "x1,x2,y\n0.5,0.25,1234.5\nx1,x2,y\n# day two\n0.125,1,-2\n",
    "totals": "x1,x2,y\n0.5,0.25,1234.5\n0.125,1,-2\nTotal,1.25,1232.5\nExported by Ann\n",
    "notes": 'x1,x2,y,notes,\n0.5,0.25,1234.5,"a; b,\nc",\n0.125,1,-2,,redo\n',
    "percents": "x1,x2,y\n50%,25 %,$1234.50\n12.5%,100%,-$2\n",
    "workbook": as_xlsx([HEADER, *CLEAN]),
    "numbers as text": as_xlsx([HEADER, ["0,5", "0,25", 1234.5], [0.125, " 1 ", "-2"]]),
    "second sheet": as_xlsx(about=[["Read me"]], runs=[[], [None, "Title"], *([None, *it] for it in (HEADER, *CLEAN))]),
}


@pytest.mark.parametrize("body", SAME.values(), ids=SAME)
def test_ordinary_ways_of_saving_give_the_same_runs(body):
    assert values(body) == CLEAN


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "empty"),
        ("x1;x2;y\n1;1;1.234\n", r"row 2, column 'y': '1.234' is 1.234 with a decimal point, and 1234 with"),
        ("x1;x2;y\n0,5;1;1.234\n", "say which"),
        ("x1;x2;y\n1;1;1,5\n1;1;1.5\n1;1;1,234", "row 4.*say which"),
        ("x1,x2,y\n0,5,0.25,3\n", "row 2: the row has 4 cells, and the header has 3"),
        ("x1,x2,y,notes\n1,1,1,\n0,5,1,3,\n1,1,1,ok", "row 3: the row has 5 cells"),
        ("x1 x2 y\n0.5 3\n", "row 2: the row has 2 cells"),
        ('x1,x2,y,notes\n1,1,1,"odd\n1,1,2,\n', "row 2: a quotation mark"),
        ("x1,x2,y\n1,1,<0.1\n1,1,1_0\n1,1,5 kg", "'<0.1' is not a number.*'1_0'.*'5 kg'"),
        ("x1,x2,y\nlow,high,much\nlow,high,1\n", "row 3, column 'x1': 'low' is not a number"),
        ("x1,x2,y\n1,0,1\n\nx2,x1,y\n1,0,1\n", "row 4: a second header"),
        ("x1,x2,y,y\n1,1,1,2\n", "columns 3 and 4 both"),
        ("x1,xx2,y\n1,1,1\n", "no column for 'x2'; its other headings are 'xx2'"),
        ("0.5,0.25,3\n0.5,0.25,3\n", "no column for 'x1', 'x2', 'y'"),
        ("x1,0.5,1\nx2,0.5,1\ny,1,2\n", "down the first column"),
        ("id,x1,x2,y\na,1,1,1\nMean,1,1,1\n", "row 3: 'Mean' may be a run or a summary"),
        ("x1,x2,y,fewruns_error\n1,1,1,spilt\n", "both a result and an error"),
        (as_xlsx([HEADER, [0.5, 0.5, datetime.date(2020, 5, 1)]]), "row 2, column 'y': .* date"),
        (as_xlsx([[], [None, *HEADER], [None, 0.5, 0.5, "=B3+C3"]]), "row 3, column 'y': this formula has no saved"),
        (as_xlsx(a=[HEADER, *CLEAN], b=[HEADER, *CLEAN]), "'a', 'b' each hold a table"),
        (as_xlsx([HEADER, *CLEAN])[:-100], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "old .xls"),
        (bytes(range(256)) * 20, "neither Unicode"),
    ],
    ids=lambda it: it[:30] if isinstance(it, str) else "file",
)
def test_a_doubtful_file_is_refused_with_its_cause(body, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(body)


@pytest.mark.parametrize(
    ("body", "decimal", "expected"),
    [
        ("x1;x2;y\n1;1;1.234", "point", 1.234),
        ("x1;x2;y\n1;1;1.234", "comma", 1234),
        ("x1;x2;y\n1;1;1,234", "comma", 1.234),
        ("x1;x2;y\n0,5;1;1,234", None, 1.234),
        ("x1;x2;y\n1;1;1.234\n1;1;2.345,5", None, 1234),
        ("x1;x2;y\n1;1;1,234\n1;1;2,345,678", None, 1234),
        ("x1;x2;y\n0,5;1;1.234\n1;1;0.123", None, 1.234),
        ('x1,x2,y\n"1,000.5",1,"1,234"', None, 1234),
        ("x1,x2,y\n1,1,1.234", None, 1.234),
    ],
)
def test_the_table_or_the_user_settles_the_decimal_mark(body, decimal, expected):
    assert values(body, decimal=decimal)[0][2] == expected


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(-1e7, 1e7), min_size=1, max_size=4),
    st.sampled_from(["", ".3f", ",.3f", ",.0f", ",.2f", ".3e", "g"]),
    st.booleans(),
    st.sampled_from(";\t"),
)
def test_a_number_is_read_rightly_or_refused(numbers, style, continental, separator):
    texts = [format(number, style) for number in numbers]
    spelt = [text.translate(str.maketrans(".,", ",.")) if continental else text for text in texts]
    body = as_csv([HEADER, *([1, 1, text] for text in spelt)], separator)
    try:
        found = values(body)
    except InvalidInput as error:
        assert "say which" in str(error)
        found = values(body, decimal="comma" if continental else "point")
    assert [row[2] for row in found] == [float(text.replace(",", "")) for text in texts]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text('x12y,;.\t"\n\r -#e', max_size=40), st.booleans())
def test_no_text_crashes_the_reader(text, with_header):
    try:
        rows = read("x1,x2,y\n" * with_header + text).rows
    except InvalidInput as error:
        assert error.message
    else:
        assert all(isinstance(value, float) for row in rows for value in row.inputs.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_accented_names_survive_the_usual_encodings(encoding):
    body = ("µ;Diamètre;y (°C)\n" + "0,5;0,25;3\n" * 300).encode(encoding)
    assert values(body, inputs=[uniform("µ"), uniform("diamètre")]) == [[0.5, 0.25, 3]] * 300


def test_names_that_differ_only_in_case_keep_their_own_columns():
    assert values("T,t,y\n0.5,0.25,3", inputs=[uniform("t"), uniform("T")]) == [[0.25, 0.5, 3]]


@pytest.mark.parametrize(
    ("levels", "cells", "expected"),
    [
        (["Steel", "NA"], [" steel", "NA"], ["Steel", "NA"]),
        ([True, False], ["TRUE", "FALSCH", "yes", "0"], [True, False, True, False]),
        ([0.5, 2], ["0,5", "2.0"], [0.5, 2]),
        (["01", "02"], ["1", "02"], ["01", "02"]),
        ([1, 1000], ["1,000", "1000"], ["1,000", 1000]),
    ],
)
def test_levels_are_recognised_as_people_type_them(levels, cells, expected):
    law = {"name": "c", "distribution": "categorical", "values": levels}
    found = [row[0] for row in values(as_csv([["c", "y"], *([it, 1] for it in cells)], ";"), inputs=[law])]
    assert list(map(repr, found)) == list(map(repr, expected))


def test_a_series_has_a_column_for_each_step():
    outputs = [{"name": "T", "axis": [0, 0.5, 10]}]
    assert values("x1,x2,t_10,T[0],T (0.50)\n1,1,3,1,", outputs=outputs) == [[1, 1, [1, None, 3]]]
    with pytest.raises(InvalidInput, match=r"no column for 'T\[0.5\]'"):
        read("x1,x2,T[0],T[10]\n1,1,1,3", outputs=outputs)


def test_what_is_left_out_is_noted():
    notes = " ".join(read("x1,x2,y (kg),zz\nm,m,kg,\n1,1,5%,3\n1,1,,3\n", outputs=["y", "z"]).notes)
    for part in ("left out: 'zz'", "no column for 'z'", "'y (kg)'", "totals were left out: 2", "0.05", "skipped: 4"):
        assert part in notes


def test_files_stand_side_by_side_or_follow_one_another():
    assert values("id,x1,x2\na,0.5,0.25\nb,0.125,1", "id;y\na;1234,5\nb;-2") == CLEAN
    assert values("x1,x2\n0.5,0.25\n0.125,1", "y\n1234,5\n-2") == CLEAN
    assert values(as_csv([HEADER, CLEAN[0]]), as_xlsx([HEADER[::-1], CLEAN[1][::-1]])) == CLEAN
    with pytest.raises(InvalidInput, match="have 2 and 1 rows"):
        read("x1,x2\n1,1\n0,0", "y\n\n1")
    with pytest.raises(InvalidInput, match="file2, row 2, column 'id': file1 and file2 differ"):
        read("id,x1,x2\na,1,1\nb,0,0", "id,y\nb,1\na,2")


def test_a_sheet_can_be_named():
    assert values(as_xlsx(a=[HEADER, CLEAN[0]], b=[HEADER, CLEAN[1]]), sheet="B") == CLEAN[1:]
    with pytest.raises(InvalidInput, match="no sheet 'c'; the workbook has 'a'"):
        read(as_xlsx(a=[HEADER]), sheet="c")


def test_oversize_files_are_refused_before_they_are_read():
    bomb = io.BytesIO(as_xlsx([HEADER, *CLEAN]))
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**25)
    sparse = openpyxl.load_workbook(io.BytesIO(as_xlsx([HEADER, *CLEAN])))
    sparse.active["XFD1048576"].number_format = "0.00"
    assert values(saved(sparse)) == CLEAN
    sparse.active["XFD1048576"] = 1
    tall = openpyxl.load_workbook(io.BytesIO(as_xlsx([HEADER, *CLEAN])))
    tall.active["XFD9000"] = 1
    for body, cause in [
        (bomb.getvalue(), "unpacks to 32 MiB"),
        (saved(sparse), "17,179,869,184 cells"),
        (saved(tall), "147,456,000 cells"),
        ("x1,x2,y\n" + "1,1,1\n" * 101_000, "more than 100,000 rows"),
        ("x1,x2,y\n" + "\n" * 2**21 + "1", "lines"),
    ]:
        with pytest.raises(TooLarge, match=cause):
            read(body)


def test_another_kind_of_archive_is_named():
    with zipfile.ZipFile(body := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", "<a/>")
    with pytest.raises(Malformed, match="no xlsx workbook"):
        read(body.getvalue())
