"""Any write can be sent twice."""

import httpx
import pytest

from fewruns import Client
from fewruns.errors import Conflict, Unavailable
from tests.support.specs import FILLING, linear, make_spec

VOLATILE = {"created_at", "finished_at", "lease_expires", "revoked_at", "at", "uid", "name"}


@pytest.fixture
def dropped(monkeypatch):
    """Once called, the answer to each request's first attempt is lost after the server has given it."""
    deliver, seen = httpx.HTTPTransport.handle_request, []

    def lossy(transport, request):
        response = deliver(transport, request)
        if request.method == "GET" or request in seen:
            return response
        seen.append(request)
        response.read()
        raise httpx.ReadError("the connection was reset")

    return lambda: monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lossy) or seen


def lasting(document):
    if isinstance(document, dict):
        return {key: lasting(value) for key, value in document.items() if key not in VOLATILE}
    return [lasting(value) for value in document] if isinstance(document, list) else document


def every_kind_of_write(client):
    campaign = client.create(make_spec(**FILLING))
    first, second, third = campaign.ask(3)
    first.heartbeat()
    first.tell(linear(first.inputs))
    second.fail("mesh failed")
    third.release()
    campaign.ask(2, resume="job")
    with pytest.raises(Conflict):
        first.tell(7)
    campaign.add_runs([{"inputs": {"x1": 0.5, "x2": 0.5}, "outputs": {"y": 1.5}}, {"id": 4, "outputs": {"y": 1}}])
    campaign.correct(1, {"y": 2}, reason="a typing error")
    campaign.exclude(2, reason="a broken node")
    campaign.change(budget=50)
    Client(client.connection.url, campaign.create_token("lab").token).campaign(campaign.name)
    campaign.revoke_token("lab")
    campaign.archive()
    state = [campaign.status(), *campaign.tokens(), *(campaign.inspect(run.id) for run in campaign.runs())]
    campaign.purge()
    return lasting([part.model_dump() for part in state])


def test_with_every_answer_dropped_once_the_final_state_is_that_of_a_clean_run(client, dropped):
    clean = every_kind_of_write(client)
    lost = dropped()
    assert every_kind_of_write(client) == clean
    assert len(lost) == 16


def test_an_ask_under_the_same_key_gets_the_same_point(create, http):
    campaign = create(**FILLING)

    def ask(key, **body):
        return http.post(f"{campaign.path}/ask", json=body, headers={"Idempotency-Key": key})

    assert ask("one").json() == ask("one").json() != ask("two").json()
    assert ask("one", count=5).status_code == 422
    assert campaign.status().counts.pending == 2


def test_the_client_backs_off_and_gives_up_when_its_patience_ends(server, monkeypatch):
    attempts = []
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", lambda *_: attempts.append(1) or httpx.Response(502))
    with pytest.raises(Unavailable, match="502"):
        server.client(patience=0.5).campaigns()
    assert 2 <= len(attempts) <= 6
