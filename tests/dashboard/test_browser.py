"""The pages, in Chromium."""

import csv

import pytest

from tests.support.specs import FILLING, linear

expect = pytest.importorskip("playwright.sync_api").expect


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value


def test_a_lab_runs_a_campaign_from_the_page(create, visit, server, tmp_path):
    campaign = create(initial_design={"size": 10}, **FILLING)
    page = visit(f"/campaigns/{campaign.name}", campaign.create_token("bench").token)
    assert page.evaluate("document.cookie") == ""
    expect(page.locator(".verdict")).to_contain_text("Too early to say")

    page.get_by_label("Runs", exact=True).fill("10")
    page.get_by_label("Format").select_option("csv")
    sheet = download(page, page.get_by_role("button", name="Download worksheet"))
    rows = list(csv.DictReader(sheet.path().read_text("utf-8-sig").splitlines()))
    expect(page.locator(".workers")).to_contain_text("bench’s worksheet")

    results = [linear({name: float(row[name]) for name in ("x1", "x2")}) for row in rows]
    with (tmp_path / "filled.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows([*(row | result for row, result in zip(rows[:9], results, strict=False)), rows[9]])
    page.get_by_label("Excel or CSV file").set_input_files(tmp_path / "filled.csv")
    page.get_by_role("button", name="Upload").click()
    expect(page.locator(".outcome .good", has_text="9 runs completed")).to_be_visible()
    expect(page.locator(".answer").first).to_have_text("x2 matters most")

    page.get_by_label("Run number").fill("10")
    page.get_by_label("y", exact=True).fill(str(results[9]["y"]).replace(".", ","))
    page.get_by_role("button", name="Save result").click()
    expect(page.locator(".verdict")).to_contain_text("each of the 10 results")
    assert campaign.inspect(10).outputs == results[9]

    report = download(page, page.get_by_role("link", name="Download report"))
    report.save_as(tmp_path / report.suggested_filename)
    page.goto((tmp_path / f"{campaign.name}-report.html").as_uri())
    total = campaign.indices().outputs["y"].total["x2"].estimate
    assert total == pytest.approx(0.8, abs=0.02)
    expect(page.locator(".indices tr", has_text="x2").first).to_contain_text(f"{total:.3f}")
    assert page.evaluate("document.images.length > 5 && [...document.images].every(it => it.naturalWidth)")
    assert campaign.connection.token not in server.log.read_text()


def test_an_open_page_shows_results_as_they_arrive_and_keeps_what_is_typed(create, visit):
    campaign = create(initial_design={"size": 6}, budget=6)
    page = visit("/")
    page.get_by_role("link", name=campaign.name).click()
    page.get_by_label("Run number").fill("77")

    runs = campaign.ask(6, worker="node7")
    expect(page.locator(".workers")).to_contain_text("node7")
    for run in runs:
        run.tell(linear(run.inputs))
    expect(page.locator("#status")).to_contain_text("6 completed")
    expect(page.locator("[data-figure=indices] img")).to_be_visible()
    expect(page.locator(".behind")).to_have_count(0)
    assert page.get_by_label("Run number").input_value() == "77"

    page.get_by_role("button", name="Sign out").click()
    page.goto(f"/campaigns/{campaign.name}")
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_refused_entry_says_why_and_stays_in_its_form(create, visit):
    campaign = create(**FILLING)
    campaign.ask()
    page = visit(f"/campaigns/{campaign.name}")
    page.get_by_label("Run number").fill("1")
    page.get_by_label("y", exact=True).fill("1,500")
    page.get_by_role("button", name="Save result").click()
    expect(page.locator(".outcome .bad")).to_contain_text("1500 with a decimal point")
    assert page.get_by_label("y", exact=True).input_value() == "1,500"
    assert campaign.status().counts.completed == 0
    assert "422" in page.complaints.pop()


def test_names_stay_text_and_the_page_fits_a_phone(awkward, visit):
    awkward.report()
    page = visit(f"/campaigns/{awkward.name}")
    text = page.locator("main").inner_text()
    for name in ("<b>x</b>", "$a$", "=1+1", "; rm x", '"><i>y</i>', "<u>g</u>", "<script>alert(1)", "<img src=x>"):
        assert name in text
    assert page.locator("main :is(i, u, script, img[src=x]), b:text-is('x')").count() == 0
    assert page.evaluate("[...document.querySelectorAll('figure img')].every(it => it.naturalWidth && it.alt[30])")
    assert download(page, page.get_by_label("Save Along the series as SVG")).path().read_bytes().startswith(b"<?xml")

    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
