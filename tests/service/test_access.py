"""Tokens, roles, and requests from other web sites."""

import pytest

from fewruns import Client
from fewruns.errors import Conflict, Unauthorized
from tests.support.specs import FILLING, make_spec

C = "/v1/campaigns/{name}"
ROLES = ["reader", "worker", "owner", "admin"]
VIEWS = ["/indices", "/effects", "/history", "/distribution", "/disks/{input}", "/coefficients", "/validation"]
VIEWS += ["/worksheet", "/report", "/figures/{figure}.{format}"]
NEEDS = {
    "reader": [*(f"GET {C}{end}" for end in ["", "/runs", "/runs/{id}", *VIEWS]), f"POST {C}/predict"],
    "worker": [
        f"POST {C}/{end}"
        for end in ("ask", "worksheet", "runs", "runs/{id}/result", "runs/{id}/heartbeat", "runs/{id}/release")
    ],
    "owner": [
        f"PATCH {C}",
        f"DELETE {C}",
        f"PATCH {C}/runs/{{id}}",
        f"GET {C}/tokens",
        f"POST {C}/tokens",
        f"DELETE {C}/tokens/{{token_name}}",
    ],
    "admin": ["POST /v1/campaigns", "GET /v1/backup", "GET /metrics"],
}


@pytest.fixture(scope="module")
def guarded(client, server):
    ours, theirs = client.create(make_spec(**FILLING)), client.create(make_spec(**FILLING))
    tokens = {role: ours.create_token(f"a-{role}", role).token for role in ROLES[:3]}
    return ours, tokens | {"admin": server.token, "stranger": theirs.create_token("other", "owner").token}


def test_the_table_of_roles_lists_every_route(http):
    paths = http.get("/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path}" for path, operations in paths.items() for method in operations}
    assert routes - {"GET /health", "GET /v1/campaigns"} == {route for listed in NEEDS.values() for route in listed}


@pytest.mark.parametrize(("needed", "route"), [(role, route) for role, routes in NEEDS.items() for route in routes])
def test_each_route_needs_its_role_on_its_own_campaign(http, guarded, needed, route):
    campaign, tokens = guarded
    method, path = route.format(
        name=campaign.name, id=1, input="wind", token_name="nobody", figure="none", format="svg"
    ).split()

    def status(token):
        return http.request(method, path, headers={"Authorization": f"Bearer {token}".strip()}).status_code

    assert status("") == status("fr_wrong") == 401
    assert {status(tokens[role]) for role in ["stranger", *ROLES[: ROLES.index(needed)]]} == {403}
    assert status(tokens[needed]) in (200, 404, 409, 415, 422)


def test_a_token_lists_only_its_own_campaign(server, guarded, http):
    campaign, tokens = guarded
    listed = Client(server.url, tokens["reader"]).campaigns(archived=True)
    assert [status.name for status in listed] == [campaign.name]
    assert http.get("/v1/campaigns", headers={"Authorization": ""}).status_code == 401
    assert http.get("/health", headers={"Authorization": ""}).json()["status"] == "ok"


def test_a_token_signs_its_results_is_stored_hashed_and_ends_when_revoked(server, create, client, http, tmp_path):
    campaign = create(**FILLING)
    secret = campaign.create_token("lab").token
    with pytest.raises(Conflict):
        campaign.create_token("lab")
    theirs = Client(server.url, secret).campaign(campaign.name)
    assert theirs.ask()[0].tell(1).author == "lab"
    campaign.revoke_token("lab")
    with pytest.raises(Unauthorized):
        theirs.ask()
    for careless in (f"{campaign.path}?token={secret}", f"/v1/campaigns/{secret}", f"/{server.token}"):
        assert http.get(careless).is_client_error
    client.backup(tmp_path / "copy.db")
    for kept in ((tmp_path / "copy.db").read_bytes(), server.log.read_bytes()):
        assert campaign.name.encode() in kept
        assert secret.encode() not in kept
        assert server.token.encode() not in kept


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_refused_and_never_given_cors(http, headers, status):
    answer = http.get("/v1/campaigns", headers=headers)
    assert answer.status_code == status
    assert not [name for name in answer.headers if name.startswith("access-control")]
