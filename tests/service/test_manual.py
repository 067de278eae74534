"""The manual's examples run, and the tests that it cites exist."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.requirements import require_program

ROOT = Path(__file__).parents[2]


def example(language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL)[1]


def test_the_curl_example_runs(server, client):
    require_program("curl")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([require_program("bash"), "-ec", example("sh")], env=server.environment | path, check=True)
    assert [run.state for run in client.campaign("girder").runs()] == ["completed", "failed"]


def test_the_python_example_runs(server, monkeypatch, capsys):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    exec(example("python"), {})
    assert "0.800" in capsys.readouterr().out


def test_every_promise_names_a_test_that_exists():
    cited = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "promises.md").read_text()))
    written = {name for path in ROOT.glob("tests/*/test_*.py") for name in re.findall(r"def (\w+)", path.read_text())}
    assert cited
    assert cited <= written
