import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewruns.workers.outputs import collect
from fewruns.workers.placeholders import fill
from fewruns.workers.reading import read_outputs
from fewruns.workers.simulator import Job, RunFailed

Y = {"y": None}
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1.0D+03", 1000),
        (".5", 0.5),
        ("y = 1.0d3", 1000),
        ("y=-.5E-1", -0.05),
        ("y = 5.", 5),
        ("y = 0.25-100", 0.25e-100),
        ("solving\r\n\r\n  +2.5  \r\n\r\n", 2.5),
        ("y = 1\ny = 2\ndone in 3 s", 2),
        ("y = 2\nerror in y = 1e-9\ndy = 4\ny2 = 5", 2),
        ("step = 3 y = 4 t = 5", 4),
        ("a = 1 mm, y = 4, b = 2", 4),
        ("y                =  9.9e+00 at=  1.05e+03", 9.9),
        ("y = 3 mm", 3),
        ("y: 3", 3),
        ("\x1b[32my = 3\x1b[0m", 3),
        ('{"y": 1.5, "seconds": 3}', 1.5),
        ('starting\n{"y": 1}\n{"y": 2}\n{"level": "info"}\nbye', 2),
        ('{\n  "y": 7,\n  "steps": [\n    {"y": 1}\n  ]\n}', 7),
        ('{"y": "1.0D+03"}', 1000),
    ],
)
def test_a_number_is_read_as_programs_print_it(text, value):
    assert read_outputs(text, Y) == {"y": value}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found no JSON"),
        ("12\nSegmentation fault", "found no JSON"),
        ("Y = 3", "found no JSON"),
        ('{"y": 1.5', "found no JSON"),
        ("1\n2", "has 2 values"),
        ("y = 1,5", "has 2 values"),
        ("y = 1 234.5", "has 2 values"),
        ("y = 1.5k", "'1.5k'"),
        ("y = 1 / 3", "'1 / 3'"),
        ("y = 2024-100", "'2024-100'"),
        ("y = 1\ny = ********", r"'\*+'"),
        ("y = 1\ny = -nan(ind)", "not a finite number"),
        ("y = 1e999", "not a finite number"),
        ('{"y": null}', "not a finite number"),
        ('{"y": NaN}', "not a finite number"),
        pytest.param('{"y": ' + "[" * 100_000, "found no JSON", id="deep"),
    ],
)
def test_a_doubtful_number_fails_the_run_rather_than_be_guessed(text, cause):
    with pytest.raises(RunFailed, match=cause):
        read_outputs(text, Y)


def test_names_are_free_text_and_may_change_case_unless_that_is_ambiguous():
    shape = dict.fromkeys(["CVf,a", "[Trpn]max", "a=b", "Gain", "Vout"])
    text = "CVf,a = 1\n[Trpn]max = 2\na=b = 3\ngain = 4\nvout = 5"
    assert list(read_outputs(text, shape, inputs=["vout"]).values()) == [1, 2, 3, 4, None]


@pytest.mark.parametrize("text", ["T = 1 nan 3", "T = [1, null, 3]", '{"T": [1, null, 3]}', "log\n1\nNaN\n3\n"])
def test_a_series_may_have_gaps(text):
    assert read_outputs(text, {"T": 3}) == {"T": [1, None, 3]}
    with pytest.raises(RunFailed, match="should have 4 values, and has 3"):
        read_outputs(text, {"T": 4})


def test_a_function_may_return_numpy_values_by_name_or_in_order():
    shape, expected = {"y": None, "T": 2}, {"y": 1.0, "T": [2.0, None]}
    assert collect({"T": np.array([2, math.inf]), "y": np.float32(1), "note": object()}, shape) == expected
    assert collect((np.array([1]), (2, None)), shape) == expected
    with pytest.raises(RunFailed, match="expected the outputs 'y', 'T' by name, and got None"):
        collect(None, shape)


@quick
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_digit_survives_a_placeholder_and_each_way_back(x):
    for text in ("{x}", "y = {x}", '{"y": {x}}'):
        assert read_outputs(fill(text, Job("c", 1, {"x": x}, Y)), Y) == {"y": x}


@quick
@given(st.text('y=:{}[]",.-+eD019 \nna'))
def test_any_text_gives_a_finite_number_or_a_failed_run(text):
    try:
        json.dumps(read_outputs(text, Y), allow_nan=False)
    except RunFailed as failure:
        assert "y" in str(failure)


def test_only_the_braces_around_an_input_are_filled():
    job = Job("c", 17, {"x": 0.126, "n": 3, "on": True, "a:b": "{x}"}, Y)
    text = "{x} {x:8.2f} {n:03d} {on} {a:b} {fewruns_id} {{n}} {x*2} ${x} {print} {"
    assert fill(text, job) == "0.126     0.13 003 true {x} 17 {3} {x*2} ${x} {print} {"
