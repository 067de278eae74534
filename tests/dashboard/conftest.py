"""A real browser, and campaigns that several tests look at."""

import math
import random
import re
import shutil

import httpx
import pytest

from tests.support.requirements import require
from tests.support.specs import FILLING, make_spec, uniform

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    program = require(shutil.which("chromium"), "the program chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS.split())


@pytest.fixture
def page(browser, server):
    """Fails the test on a console error, or on a request that is not for the server, which is never sent."""
    context, complaints = browser.new_context(base_url=server.url), []
    context.set_default_timeout(90_000)
    elsewhere = re.compile(f"^(?!{re.escape(server.url)}/)https?:")
    context.route(elsewhere, lambda route: (complaints.append(route.request.url), route.abort()))
    context.on("console", lambda it: it.type in ("error", "warning") and complaints.append(it.text))
    context.on("weberror", lambda it: complaints.append(str(it.error)))
    opened = context.new_page()
    opened.complaints = complaints
    yield opened
    context.close()
    assert complaints == []


@pytest.fixture
def visit(page, server):
    """Opens a path, through the sign-in page."""

    def go(path, token=None):
        page.goto(path)
        page.get_by_label("Token").fill(token or server.token)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(server.url + path)
        return page

    return go


@pytest.fixture
def stranger(server):
    """Plain HTTP with a cookie jar, and no token."""
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as connected:
        yield connected


@pytest.fixture
def sign_in(stranger, server):
    """Signs `stranger` in, and returns the seal that its forms carry."""

    def go(token=None):
        assert stranger.post("/sign-in", data={"token": token or server.token}).status_code == 303
        return re.search(r'name="seal" value="(\w+)"', stranger.get("/").text)[1]

    return go


@pytest.fixture(scope="session")
def awkward(client):
    """A series whose names would be markup, mathematics or a formula anywhere that did not take them for text."""
    kinds = {"; rm x": 0, "$b^$": 1}
    inputs = [uniform("<b>x</b>"), uniform("$a$"), {"name": "=1+1", "distribution": "categorical", "values": [*kinds]}]
    output = {"name": '"><i>y</i> & $z$', "axis": [0, 1, 2]}
    campaign = client.create(make_spec(inputs=inputs, outputs=[output], groups={"<u>g</u>": ["$a$"]}, **FILLING))
    for run in campaign.ask(18):
        x, a, kind = run.inputs.values()
        run.tell({output["name"]: [step * (3 * x + a + x * a + kinds[kind] / 4) for step in output["axis"]]})
    campaign.ask(2, worker="<script>alert(1)</script>")[0].fail("<img src=x>")
    return campaign


@pytest.fixture(scope="session")
def plume(client):
    """Highest on the rim, due east."""
    wind = {"name": "wind", "distribution": "disk", "radius": 12, "axes": ["speed", "bearing"], "convention": "compass"}
    campaign, draw = client.create(make_spec(inputs=[wind])), random.Random(0).random
    points = [{"speed": 12 * math.sqrt(draw()), "bearing": 360 * draw()} for _ in range(10)]
    points += [{"speed": 12, "bearing": bearing} for bearing in (0, 90, 180, 270)]
    campaign.add_runs(
        {"inputs": it, "outputs": {"y": it["speed"] * math.sin(math.radians(it["bearing"]))}} for it in points
    )
    return campaign
