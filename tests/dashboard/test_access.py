"""Signing in, roles, and forms that another site tries to send."""

import re

import pytest

from tests.support.specs import FILLING

WRITES = ("result", "worksheet", "runs")
FORM = {"run": "1", "output-0": "1.5", "count": "1"}


@pytest.fixture
def asked(create):
    campaign = create(**FILLING)
    campaign.ask()
    return campaign


def untouched(campaign):
    return dict(campaign.status().counts) == {"pending": 1, "completed": 0, "failed": 0}


def test_nothing_is_shown_or_stored_without_signing_in(asked, stranger):
    for path in ("", "/report", "/runs.xlsx", "/pending.xlsx", "/figures/design.svg?output=y"):
        answer = stranger.get(f"/campaigns/{asked.name}{path}")
        assert answer.status_code == 303 and answer.headers["location"].startswith("/sign-in")
    for action in WRITES:
        assert stranger.post(f"/campaigns/{asked.name}/{action}", data=FORM).status_code == 401
    assert untouched(asked)


def test_a_wrong_token_is_refused_and_never_repeated(stranger, server):
    answer = stranger.post("/sign-in", data={"token": "not-the-tøken"})
    assert answer.status_code == 401 and not stranger.cookies
    assert "not-the-t" not in answer.text + server.log.read_text()


def test_the_cookie_is_not_the_token_and_opens_only_the_pages(stranger, server):
    answer = stranger.post("/sign-in", data={"token": f" {server.token}\n"})
    cookie = answer.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and server.token not in cookie
    assert stranger.get("/").status_code == 200
    assert stranger.get("/v1/campaigns").status_code == 401


@pytest.mark.parametrize("destination", ["//elsewhere.invalid", "https://elsewhere.invalid", "/campaigns/a\\b"])
def test_signing_in_leads_only_to_our_own_pages(stranger, server, destination):
    assert stranger.post("/sign-in", data={"token": server.token, "next": destination}).headers["location"] == "/"


def test_an_edited_cookie_or_a_revoked_token_signs_out(asked, stranger, sign_in):
    sign_in(asked.create_token("guest", "reader").token)
    ((name, value),) = stranger.cookies.items()
    promoted = "admin." + value.partition(".")[2]
    assert stranger.get("/", headers={"Cookie": f"{name}={promoted}"}).status_code == 303
    assert stranger.get("/").status_code == 200
    asked.revoke_token("guest")
    assert stranger.get("/").status_code == 303


def test_a_reader_sees_one_campaign_and_enters_nothing(asked, create, stranger, sign_in):
    other, seal = create(), sign_in(asked.create_token("guest", "reader").token)
    listing = stranger.get("/").text
    assert asked.name in listing and other.name not in listing
    assert [stranger.get(f"/campaigns/{other.name}{it}").status_code for it in ("", "/report", "/runs.xlsx")] == [
        403
    ] * 3
    assert "Enter results" not in stranger.get(f"/campaigns/{asked.name}").text
    for action in WRITES:
        assert stranger.post(f"/campaigns/{asked.name}/{action}", data=FORM | {"seal": seal}).status_code == 403
    assert untouched(asked)


@pytest.mark.parametrize("action", WRITES)
def test_a_form_needs_its_own_seal_and_our_origin(asked, stranger, sign_in, action):
    anothers, seal = sign_in(asked.create_token("other").token), sign_in()
    path, foreign = f"/campaigns/{asked.name}/{action}", {"Origin": "http://elsewhere.invalid"}
    assert stranger.post(path, data=FORM).status_code == 403
    assert stranger.post(path, data=FORM | {"seal": anothers}).status_code == 403
    assert stranger.post(path, data=FORM | {"seal": seal}, headers=foreign).status_code == 403
    assert untouched(asked)


def test_pages_allow_no_inline_script_or_style(awkward, http):
    for path in ("/", "/sign-in", f"/campaigns/{awkward.name}", "/campaigns/absent"):
        answer = http.get(path)
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "script-src 'self';" in policy and "unsafe" not in policy
        assert not re.search(r"<script(?! src=)|<style|<[^>]* (style|on[a-z]+)=", answer.text)
