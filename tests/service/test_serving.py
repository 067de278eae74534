"""Running the server: being found, TLS, backups, metrics, logs and shutdown."""

import json
import os
import socket
import ssl
import subprocess
import time

import httpx
import pytest

from fewruns import Client, discovery
from fewruns.errors import Conflict, FewrunsError, Unauthorized, Unavailable
from tests.support.crowds import eventually, metric, together
from tests.support.requirements import require_program
from tests.support.specs import FILLING, linear, make_spec


def test_a_client_finds_its_own_account_s_server_and_sends_the_token_nowhere_else(server, monkeypatch):
    monkeypatch.setenv("FEWRUNS_STATE_DIR", str(server.directory))
    assert Client().connection.send("GET", "/v1/campaigns").is_success
    assert {
        path.stat().st_mode & 0o777
        for path in server.directory.iterdir()
        if path.name.startswith(("server-", "admin-"))
    } == {0o600}
    with pytest.raises(Unauthorized, match="FEWRUNS_TOKEN"):
        Client("http://127.0.0.1:1")
    monkeypatch.setattr(socket, "gethostname", lambda: "another-node")
    with pytest.raises(Unavailable, match="fewruns serve"):
        Client()


def test_the_announcement_of_a_dead_server_is_ignored(monkeypatch):
    ended = subprocess.Popen(["true"])
    ended.wait()
    monkeypatch.setattr(os, "getpid", lambda: ended.pid)
    with discovery.announced("http://127.0.0.1:1", "secret"):
        assert discovery.find_server() is None


def test_tls_is_verified_and_configured_names_are_answered(start_server, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    options = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=fewruns",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run(
        [require_program("openssl"), *options, "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    server = start_server(tls_cert=cert, tls_key=key, allowed_hosts="runs.example, *.lab.example")
    assert Client(server.url, server.token, ca_file=str(cert)).campaigns() == []
    with pytest.raises(FewrunsError, match="FEWRUNS_CA_FILE"):
        server.client().campaigns()
    with httpx.Client(verify=ssl.create_default_context(cafile=cert), trust_env=False) as http:
        hosts = ["runs.example", "a.lab.example:443", "lab.example"]
        assert [http.get(f"{server.url}/health", headers={"Host": it}).status_code for it in hosts] == [200, 200, 403]


def test_a_backup_taken_under_load_can_be_served(create, client, cli, start_server, tmp_path):
    campaign, path = create(**FILLING), tmp_path / "copy.db"
    before = [run.tell(linear(run.inputs)) for run in campaign.ask(5)]
    together(3, lambda index: [run.tell(1) for run in campaign.ask(50)] if index else cli("backup", path))
    with pytest.raises(Conflict):
        client.backup(path)
    restored = start_server(database=path).client().campaign(campaign.name)
    assert restored.runs()[:5] == before
    assert restored.status().counts.completed == sum(run.state == "completed" for run in restored.runs())


def test_a_request_in_hand_is_finished_at_shutdown(start_server):
    server = start_server()
    campaign = server.client().create(make_spec(**FILLING))
    campaign.ask()

    def slow_body():
        yield b'{"outputs": '
        campaign.status()  # The first half has arrived by the time this is answered.
        server.process.terminate()
        time.sleep(0.3)
        yield b'{"y": 1.5}}'

    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": "application/json"}
    url = f"{server.url}{campaign.path}/runs/1/result"
    assert httpx.post(url, content=slow_body(), headers=headers, trust_env=False).json()["state"] == "completed"
    assert server.process.wait(20) == 0
    assert sorted(path.name for path in server.directory.glob("*.json")) == []
    assert not (server.directory / "fewruns.db-wal").exists()


def test_a_second_server_on_one_file_is_refused(server, cli):
    refusal = cli("serve", "--port", 0, "--database", server.directory / "fewruns.db", status=1)
    assert "another server is using it" in refusal.stderr


def test_metrics_and_logs_are_for_machines(create, client, http, server):
    campaign = create(**FILLING)
    campaign.ask(3)[0].tell(1)
    assert metric(client, f'fewruns_runs{{campaign="{campaign.name}",state="pending"}}') == 2
    assert metric(client, 'fewruns_request_seconds_count{route="POST /v1/campaigns/{name}/ask",status="200"}') >= 1
    http.post(f"{campaign.path}/ask", json={"count": 0})
    eventually(lambda: server.log.read_text().count(campaign.name) == 2)
    created, refused = (json.loads(line) for line in server.log.read_text().splitlines() if campaign.name in line)
    assert "Warning" not in server.log.read_text().partition('"campaign created"')[0]
    assert (created["event"], refused["status"], refused["caller"]) == ("campaign created", 422, "admin")
