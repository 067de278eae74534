"""The manual's examples run, and the tests that it cites exist."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.requirements import require_program

ROOT = Path(__file__).parents[2]


def example(page, language, containing=""):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(block for block in blocks if containing in block)


def test_the_curl_example_runs(server, client):
    require_program("curl")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = example("README.md", "sh", "curl")
    done = subprocess.run([require_program("bash"), "-ec", script], env=server.environment | path, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert client.campaign("girder").status().reason == "converged"
    assert json.loads(done.stdout.splitlines()[-1])["outputs"]["sag"]["status"] == "ok"


def test_the_python_example_runs(server, monkeypatch, capsys):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    exec(example("docs/api.md", "python"), {})
    assert "0.800" in capsys.readouterr().out


def test_the_notebook_example_runs(capsys):
    script = example("docs/methods.md", "python")
    exec(script, {})
    assert capsys.readouterr().out.strip() == script.rpartition("# ")[2].strip()


def test_every_link_leads_somewhere():
    for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings], (
                    page,
                    anchor,
                )


def test_every_promise_names_a_test_that_exists():
    cited = set(re.findall(r"`(test_\w+)`", (ROOT / "docs" / "promises.md").read_text()))
    written = {name for path in ROOT.glob("tests/*/test_*.py") for name in re.findall(r"def (\w+)", path.read_text())}
    assert cited
    assert cited <= written
