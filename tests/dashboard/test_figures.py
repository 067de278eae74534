"""Figures and the report, through the API, the client and the command."""

import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from fewruns.errors import Conflict, InvalidInput, NotFound
from tests.support.specs import FILLING, uniform

COMMON = {"indices", "convergence", "effects", "pairs", "validation", "distribution", "design"}


def texts(figure):
    return [it.text for it in ElementTree.fromstring(figure.content).iterfind(".//{*}text")]


def drawn(report):
    html = report.content.decode()
    assert "could not be drawn" not in html
    return set(re.findall(r'data-figure="([\w-]+)"', html))


def test_a_report_is_whole_and_needs_nothing_else(awkward):
    report = awkward.report()
    html = report.content.decode()
    assert drawn(report) == COMMON | {"series"}
    assert all(it.startswith("data:") for it in re.findall(r'<[^>]* (?:src|href)="([^"]*)"', html))
    assert "<script" not in html and "url(" not in html
    assert "Latin hypercube" in html and "1 failed" in html
    assert "sandbox" in report._repr_mimebundle_()["text/html"]


def test_names_stay_text_in_figures(awkward):
    assert {"<b>x</b>", "$a$", "=1+1", "; rm x", "$b^$"} <= set(texts(awkward.figure("effects")))


def test_the_convergence_figure_follows_a_correction_of_an_early_run(create):
    campaign = create()
    points = np.random.default_rng(0).random((11, 2)).tolist()
    campaign.add_runs({"inputs": {"x1": a, "x2": b}, "outputs": {"y": a + 2 * b}} for a, b in points)
    campaign.report()
    campaign.correct(1, {"y": 50}, reason="a test")
    early = campaign.history().history[0].outputs["y"]
    assert f"from ±{early.half_width:.3f} at 10 results" in campaign.report().content.decode()


def test_a_compass_disk_has_east_on_the_right(plume):
    assert drawn(plume.report()) == COMMON | {"disk", "disk-polar", "disk-cartesian"}
    picture = imread(io.BytesIO(plume.figure("disk", format="png").content))
    height, width, _ = picture.shape
    # The middle panel is the prediction, in which darker is higher.
    west, east = (picture[int(0.45 * height), int(across * width), :3].sum() for across in (0.41, 0.55))
    assert east < 1.5 < 2.2 < west


def test_the_design_shows_a_run_as_soon_as_it_is_handed_out(create):
    campaign = create(inputs=[uniform("x1")], **FILLING)
    campaign.ask()[0].fail("no mesh")
    assert "Pending" not in texts(campaign.figure("design"))
    campaign.ask()
    assert {"Pending", "Failed"} <= set(texts(campaign.figure("design")))


def test_every_kind_of_law_and_of_output_is_drawn(create):
    inputs = [
        {"name": "rate", "distribution": "loguniform", "lower": 1e-5, "upper": 0.1},
        {"name": "turn", "distribution": "angle", "unit": "radians"},
        {"name": "温度", "distribution": "integer", "lower": 1, "upper": 3},
        {"name": "fixed", "distribution": "constant", "value": "a"},
    ]
    campaign = create(inputs=inputs, outputs=["y", "flat", "absent"], **FILLING)
    for run in campaign.ask(9):
        run.tell({"y": 1e9 + np.log(run.inputs["rate"]) * run.inputs["温度"], "flat": 0.1, "absent": None})
    report = campaign.report()
    assert drawn(report) == COMMON - {"convergence"}
    assert "Every result for flat is the same" in report.content.decode()
    assert "Output: flat" not in campaign.report(output="absent").content.decode()


def test_a_figure_that_cannot_be_had_says_why(create):
    campaign = create()
    with pytest.raises(Conflict, match="needs more runs"):
        campaign.figure("indices")
    with pytest.raises(NotFound, match="has: indices"):
        campaign.figure("disk")
    with pytest.raises(NotFound, match="no output named 'z'"):
        campaign.figure(output="z")
    with pytest.raises(InvalidInput, match="format"):
        campaign.figure(format="gif")


def test_an_unchanged_campaign_is_not_drawn_or_sent_again(awkward, http):
    def drawings():
        return re.search(r'_count\{job="findings"\} (\S+)', http.get("/metrics").text)[1]

    awkward.report()
    before, page = drawings(), http.get(f"/campaigns/{awkward.name}").text
    shown = re.search(r'data-edition="([^"]+)"', page)[1]
    again = http.get(f"/campaigns/{awkward.name}", headers={"Fewruns-Shown": shown}).text
    assert "<figure" in page and "<figure" not in again and "Latest runs" in again
    assert drawings() == before


def test_the_command_saves_a_report_or_a_figure(awkward, cli, tmp_path):
    cli("report", awkward.name, "--output", "study.html")
    cli("report", awkward.name, "--figure", "validation", "--output", "check.png")
    assert "Sensitivity report" in (tmp_path / "study.html").read_text()
    assert imread(tmp_path / "check.png").shape[1] > 1000
    assert "is in HTML" in cli("report", awkward.name, "--output", "study.pdf", status=1).stderr


def test_the_schema_has_the_downloads_and_not_the_pages(http):
    paths = http.get("/openapi.json").json()["paths"]
    assert "text/html" in paths["/v1/campaigns/{name}/report"]["get"]["responses"]["200"]["content"]
    assert "image/png" in paths["/v1/campaigns/{name}/figures/{figure}.{format}"]["get"]["responses"]["200"]["content"]
    assert "/sign-in" not in paths


def test_the_server_itself_loads_no_plotting():
    check = "import sys, fewruns.server.app; sys.exit(bool({'matplotlib', 'numpy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", check], check=True)
