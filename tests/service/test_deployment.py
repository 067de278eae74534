"""The compose file and the image's recipe, as far as they can be tried without a Docker engine."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from fewruns import Client, discovery
from tests.support.crowds import eventually
from tests.support.requirements import require_program
from tests.support.specs import make_spec

ROOT = Path(__file__).parents[2]


def services(*options):
    command = [require_program("docker-compose"), *options, "config", "--format", "json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT))["services"]


def instructions(kind):
    lines = (ROOT / "service" / "Dockerfile").read_text().splitlines()
    return [line.partition(" ")[2] for line in lines if line.startswith(f"{kind} ")]


def test_compose_gives_one_server_on_a_volume_and_a_profile_gives_replicas():
    (plain,), profiled = services().values(), services("--profile", "postgres")
    assert [volume["target"] for volume in plain["volumes"]] == instructions("WORKDIR")[-1:]
    assert instructions("USER") == ["fewruns"]
    assert profiled["replica"]["deploy"]["replicas"] == 2
    assert {port["host_ip"] for service in profiled.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_the_health_check_passes_on_a_live_server(server):
    command = services()["fewruns"]["healthcheck"]["test"][2:]
    assert subprocess.call([sys.executable, *command], env={"FEWRUNS_PORT": server.url.rpartition(":")[2]}) == 0


@pytest.mark.skipif("FEWRUNS_TEST_IMAGE" not in os.environ, reason="installs everything anew; set FEWRUNS_TEST_IMAGE")
@pytest.mark.timeout(900)
def test_the_image_s_own_commands_install_and_start_the_service(tmp_path):
    source, data = tmp_path / "source", tmp_path / "data"
    source.mkdir(), data.mkdir()
    for *origins, target in map(str.split, instructions("COPY")):
        for origin in origins:
            (shutil.copytree if (ROOT / origin).is_dir() else shutil.copy)(ROOT / origin, source / target)
    venv.create(tmp_path / "venv", with_pip=True)
    environment = os.environ | dict(pair.split("=") for pair in instructions("ENV")[0].split())
    environment |= {"FEWRUNS_HOST": "127.0.0.1", "FEWRUNS_PORT": "0", "FEWRUNS_STATE_DIR": str(data)}
    environment |= {"FEWRUNS_TOKEN": "", "PATH": f"{tmp_path / 'venv' / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(shlex.split(instructions("RUN")[0]), cwd=source, env=environment, check=True)
    with subprocess.Popen(json.loads(instructions("CMD")[0]), cwd=data, env=environment) as process:
        try:
            found = eventually(lambda: discovery.find_server(data))
            assert len(Client(found.url, found.token).create(make_spec()).ask()) == 1
        finally:
            process.terminate()
    assert (process.returncode, (data / "fewruns.db").exists()) == (0, True)
