"""Fixtures: real servers on loopback, and ways to talk to them."""

import importlib.util
import os
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest

from fewruns.client.launching import LocalServer
from tests.support import postgres
from tests.support.requirements import require
from tests.support.specs import make_spec

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _away_from_real_servers(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FEWRUNS_URL", raising=False)
        patch.delenv("FEWRUNS_TOKEN", raising=False)
        patch.setenv("FEWRUNS_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for every test that need not stop it."""
    with LocalServer(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def start_server(tmp_path_factory):
    """Starts a server of the test's own, with the given settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(LocalServer(tmp_path_factory.mktemp("server"), **settings))


@pytest.fixture(scope="session")
def client(server):
    with server.client(patience=10) as connected:
        yield connected


@pytest.fixture(scope="session")
def http(server):
    """Plain HTTP, with the admin token."""
    headers = {"Authorization": f"Bearer {server.token}"}
    with httpx.Client(base_url=server.url, headers=headers, timeout=120, trust_env=False) as connected:
        yield connected


@pytest.fixture
def create(client):
    """Creates a campaign from `make_spec`, with the given fields."""
    return lambda **fields: client.create(make_spec(**fields))


@pytest.fixture
def cli(server, tmp_path):
    """Runs the real command in `tmp_path`, against `server`, and checks its exit status."""

    def run(*arguments, status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "fewruns", *map(str, arguments)],
            env={**os.environ, **server.environment, **(env or {})},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def new_postgres():
    """Makes an empty PostgreSQL database, and returns its URL."""
    require(importlib.util.find_spec("psycopg"), "the package psycopg")
    with postgres.cluster(require(postgres.find_binaries(), "PostgreSQL's initdb")) as new_database:
        yield new_database
