"""The words at the top of a page claim no more than the intervals do."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewruns.schemas.analysis import Index, Notice, OutputIndices
from fewruns.server.dashboard import verdict
from fewruns.server.dashboard.wording import number, quality, shortened


def indices(width, status="ok", warnings=(), **totals):
    shares = {name: Index(estimate=it, lower=max(it - width, 0), upper=it + width) for name, it in totals.items()}
    return OutputIndices(status=status, runs=30, q2=0.95, first=shares, total=shares, warnings=list(warnings))


def campaign(**fields):
    counts = SimpleNamespace(pending=0, completed=30, failed=0)
    usual = {"budget": 50, "proposed": 30, "reason": None, "tolerance": 0.02, "initial_size": 14, "counts": counts}
    return SimpleNamespace(spec=SimpleNamespace(outputs=["y"]), **usual | fields)


@pytest.mark.parametrize(
    ("found", "headline"),
    [
        (indices(0.01, a=0.4, b=0.6), "b matters most"),
        (indices(0.15, a=0.4, b=0.6), "b and a matter most"),
        (indices(0.01, a=0.25, b=0.25, c=0.25, d=0.25), "4 inputs share the lead"),
        (indices(0.01, "poor_fit", a=0.1, b=0.9), "Too early to say"),
    ],
)
def test_an_input_leads_only_if_its_interval_does(found, headline):
    assert verdict.what_matters("y", found).headline == headline


def test_an_input_may_be_fixed_only_if_its_whole_interval_is_small():
    assert "a could be held fixed" in verdict.what_matters("y", indices(0.005, a=0, b=1)).detail
    assert "fixed" not in verdict.what_matters("y", indices(0.05, a=0, b=1)).detail


@pytest.mark.parametrize(
    ("found", "headline"),
    [
        (indices(0.01, a=0.5), "Yes"),
        (indices(0.2, a=0.5), "Only roughly"),
        (indices(0.01, warnings=[Notice(code="outlying_run", message="")], a=0.5), "With care"),
        (indices(0.01, "poor_fit", a=0.5), "No"),
    ],
)
def test_trust_needs_a_good_fit_narrow_intervals_and_no_warning(found, headline):
    assert verdict.can_trust(found).headline == headline


@pytest.mark.parametrize(
    ("status", "width", "headline", "detail"),
    [
        (campaign(), 0.01, "Yes", "±0.010"),
        (campaign(), 0.03, "Not yet", "20 more runs"),
        (campaign(tolerance=0.05), 0.03, "Yes", "±0.05"),
        (campaign(reason="budget"), 0.03, "No", "raise it"),
        (campaign(initial_size=40), 0.01, "Nearly", "initial design"),
    ],
)
def test_enough_means_within_the_tolerance(status, width, headline, detail):
    answer = verdict.has_enough(status, indices(width, a=0.5))
    assert answer.headline == headline and detail in answer.detail


def test_numbers_keep_the_digits_that_differ():
    assert number(1e6 + 0.0123, spread=0.01) == "1000000.0123"
    assert (number(123456.0), number(-2e-9), quality(0.99999)) == ("123500", "−2e−09", "0.999")


def test_long_names_keep_the_words_that_tell_them_apart():
    names = [f"Wall thickness of the {side} heat exchanger in the secondary loop" for side in ("north", "south")]
    assert "north" in shortened(names[0], 26, names) and "south" in shortened(names[1], 26, names)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.text("ab …", min_size=1), min_size=1), st.integers(5, 30))
def test_a_shortened_name_fits(names, length):
    short = shortened(names[0], length, names)
    assert len(short) <= length and (short == names[0] or len(names[0]) > length)
