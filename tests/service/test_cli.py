"""The commands, run as a user runs them."""

import json
import subprocess
import sys

import pytest
import tomli_w

from fewruns import Client
from fewruns.cli import app
from fewruns.errors import InvalidInput, NotFound, Unauthorized
from tests.support.specs import FILLING, linear, make_spec, uniform


@pytest.fixture
def command(server, monkeypatch, capsys):
    """Runs a command in this process, which is quicker than `cli`, and returns what it printed."""
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)

    def run(*arguments):
        app([str(argument) for argument in arguments], standalone_mode=False)
        return capsys.readouterr().out

    return run


def test_a_campaign_goes_from_a_spec_file_to_indices(command, client, tmp_path):
    spec = make_spec(budget=16)
    name, path = spec["name"], tmp_path / "spec.toml"
    path.write_text(tomli_w.dumps(spec))
    assert f"{name}: running" in command("create", path)
    while runs := json.loads(command("ask", name, "--count", 8, "--json"))["runs"]:
        for run in runs:
            assert "completed" in command("tell", name, run["id"], f"y={linear(run['inputs'])['y']}")
    assert "finished (budget)" in command("status", name)
    assert "finished (budget)" in command("ask", name)
    assert name in command("list")
    assert json.loads(command("indices", name, "--json"))["outputs"]["y"]["first"]["x2"]["estimate"] == pytest.approx(
        0.8, abs=0.01
    )
    assert "0.800" in command("indices", name)
    assert float(command("predict", name, "x1=0.5", "x2=0.25").split()[-2]) == pytest.approx(1, abs=0.01)
    assert len(command("runs", name).splitlines()) == 17
    assert "highest effect" in command("effects", name)
    assert "widest interval" in command("history", name)
    assert "predicted" in command("validation", name)
    assert "P(above 1.5)" in command("distribution", name, "--threshold", 1.5)
    command("change", name, "--surrogate", "chaos")
    assert "x2=1" in command("coefficients", name)


def test_a_disk_is_shown_in_both_decompositions(command, create):
    disk = {"name": "wind", "distribution": "disk", "radius": 1, "axes": ["u", "v"], "coordinates": "cartesian"}
    campaign = create(inputs=[disk], budget=14)
    for run in campaign:
        run.tell(run.inputs["u"])
    assert [line.split()[0] for line in command("disk", campaign.name, "wind").splitlines()[2:]] == [
        "polar",
        "cartesian",
        "shapley",
    ]


def test_asked_inputs_are_printed_with_every_digit(command, create):
    campaign = create(**FILLING)
    header, row = (line.split() for line in command("ask", campaign.name).splitlines())
    assert dict(zip(header[1:], map(float, row[1:]), strict=True)) == campaign.runs()[0].inputs


@pytest.mark.parametrize(
    ("outputs", "words", "stored"),
    [
        (["y"], ["-1.5e-3"], {"y": -0.0015}),
        (["y"], ["y=1.0D+03"], {"y": 1000}),
        (["y"], ['{"y": 2}'], {"y": 2}),
        (["y"], ["nan"], None),
        (["y"], ["--error", "mesh failed"], None),
        (["a=b", {"name": "t", "axis": [0, 1]}], ["a=b=1", "t=2,nan"], {"a=b": 1, "t": [2, None]}),
    ],
)
def test_results_are_read_as_people_type_them(command, create, outputs, words, stored):
    campaign = create(outputs=outputs, **FILLING)
    command("tell", campaign.name, campaign.ask()[0].id, *words)
    assert campaign.runs()[0].outputs == stored
    assert campaign.runs()[0].state == ("completed" if stored else "failed")


@pytest.mark.parametrize("words", [["y="], ["y=1,5"], ["y=1", "y=2"], ["z=1"], ["--eror", "x"], []])
def test_a_mistyped_result_leaves_the_run_pending(command, create, words):
    campaign = create(**FILLING)
    with pytest.raises(InvalidInput):
        command("tell", campaign.name, campaign.ask()[0].id, *words)
    assert campaign.runs()[0].state == "pending"


def test_a_result_is_adjusted_corrected_and_excluded(command, create):
    material = {"name": "material", "distribution": "categorical", "values": ["steel", 7]}
    campaign = create(inputs=[uniform("x1"), material], **FILLING)
    campaign.ask()
    assert "leased until" in command("heartbeat", campaign.name, 1)
    assert "released" in command("release", campaign.name, 1)
    command("tell", campaign.name, 1, "1500", "--input", "x1=0.25", "--input", "material=7")
    command("correct", campaign.name, 1, "y=1.5", "--reason", "wrong unit")
    command("correct", campaign.name, 1, "--exclude", "--reason", "bad mesh")
    shown = command("runs", campaign.name, 1)
    assert all(text in shown for text in ("excluded", "x1=0.25 material=7", "y=1500", "wrong unit", "bad mesh"))


def test_an_owner_pauses_changes_shares_and_erases(command, create, server):
    campaign = create(**FILLING)
    name = campaign.name
    assert "paused" in command("pause", name)
    assert "running" in command("resume", name)
    assert "after 77 proposed runs" in command("change", name, "--budget", 77)
    assert command("token", "show").strip() == server.token
    guest = Client(server.url, command("token", "create", name, "lab", "--role", "reader").strip()).campaign(name)
    assert "reader" in command("token", "list", name)
    command("token", "revoke", name, "lab")
    with pytest.raises(Unauthorized):
        guest.status()
    command("delete", name)
    assert name not in command("list")
    assert name in command("list", "--archived")
    command("delete", name, "--purge")
    with pytest.raises(NotFound):
        campaign.status()


def test_a_terminal_without_unicode_still_gets_its_answer(cli, create):
    campaign = create(inputs=[uniform("débit")])
    assert "d\\xe9bit" in cli("status", campaign.name, env={"PYTHONIOENCODING": "ascii"}).stdout


def test_errors_are_a_plain_message_and_a_failing_status(cli, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(make_spec(inputs=[uniform("mass", 3, 2)], bugdet=5)))
    message = cli("create", "spec.json", status=1).stderr
    assert "'mass': lower must be below upper" in message
    assert "bugdet: unknown field" in message
    assert "Traceback" not in message
    assert "fewruns serve" in cli("list", status=1, env={"FEWRUNS_URL": "", "FEWRUNS_TOKEN": ""}).stderr


@pytest.mark.parametrize(
    ("statement", "also_absent"), [("from fewruns import Client", []), ("import fewruns.cli", ["httpx", "pydantic"])]
)
def test_the_client_and_the_commands_load_nothing_heavy(statement, also_absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"{statement}; import sys; print(*sys.modules)"], text=True)
    assert not {"numpy", "scipy", "fastapi", "sqlalchemy", "matplotlib", *also_absent} & set(loaded.split())
