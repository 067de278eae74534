import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from fewruns.workers import Command, Directories, SimulatorError
from tests.support.specs import uniform
from tests.support.workers import LINEAR, assert_linear, design, is_gone, lines, script, until


def test_work_runs_a_program_beside_it_to_the_end_and_prints_the_indices(create, cli):
    campaign = create(**design(12))
    script(LINEAR)
    done = cli("work", campaign.name, "--jobs", 3, "--json", "--", "sh", "simulate", "{x1}", "{x2}")
    assert_linear(campaign, 12)
    assert json.loads(done.stdout)["indices"]["outputs"]["y"]["first"]["x2"]["estimate"] == pytest.approx(0.8, abs=0.01)
    assert done.stderr.count(" took ") == 12
    for run in campaign.runs():
        assert json.loads(Path("fewruns-runs", campaign.name, str(run.id), "inputs.json").read_text()) == run.inputs


def test_odd_names_and_values_reach_the_program_as_plain_text(create):
    values = ["; rm x", "$(touch hit)", "a 'b\" {$a$}"]
    names = ["=1+1", "<b>x</b>", "$a$"]
    category = {"name": "c", "distribution": "categorical", "values": values}
    campaign = create(inputs=[*map(uniform, names), category], **design(6))
    Path("x").touch()
    program = script('printf "%s\\n" "$@" > arguments; echo 1.0D+03')
    campaign.run(
        Command([program, *(f"{{{name}}}" for name in names), "--c={c}"], directories=Directories(copies=["x"]))
    )
    for run in campaign.runs():
        directory = Path("fewruns-runs", campaign.name, str(run.id))
        assert lines(directory / "arguments") == [*(repr(run.inputs[name]) for name in names), f"--c={run.inputs['c']}"]
        assert (directory / "x").exists() and run.outputs == {"y": 1000}
    assert {run.inputs["c"] for run in campaign.runs()} == set(values)
    assert not list(Path().rglob("hit"))
    with pytest.raises(SimulatorError, match="would be read as code"):
        campaign.run(Command(["sh", "-c", "echo {c}"]))


def test_a_template_keeps_its_other_bytes_and_a_stale_output_file_is_never_read(create):
    campaign = create(**design(2))
    Path("deck.in.tmpl").write_bytes(b"caf\xe9 {a*2}\r\n{x1} {x2}")
    Path("out.txt").write_text("y = 99")
    program = script(f'set -- $(tail -n 1 "$1") "$2"; {LINEAR} > "$3"; echo y = 98')
    directories = Directories(templates=["deck.in.tmpl"])
    campaign.run(Command([program, "deck.in.tmpl", "out.txt"], output_file="out.txt", directories=directories))
    assert_linear(campaign, 2)
    assert Path("fewruns-runs", campaign.name, "1/deck.in").read_bytes().startswith(b"caf\xe9 {a*2}\r\n0.")

    silent = create(**design(2))
    Path("fewruns-runs", silent.name, "1").mkdir(parents=True)
    Path("fewruns-runs", silent.name, "1/out.txt").write_text("y = 99")
    silent.run(Command(["true"], output_file="out.txt", directories=Directories(copies=["out.txt"])))
    assert all(run.error.startswith("the program wrote no out.txt") for run in silent.runs())


def test_each_kind_of_failure_keeps_its_reason_its_log_and_its_directory(create):
    campaign = create(outputs=["y", "z"], **design(6))
    program = script(f"""seq 100000; echo "run $1" >&2
        case $1 in
            1) echo y = 1; exit 3;;
            2) sleep 60 & echo $! > {Path.cwd()}/child; wait;;
            3) echo done;;
            4) kill -SEGV $$;;
            5) echo y = 1;;
            6) echo '{{"y": 1, "z": 2}}' > outputs.json;;
        esac""")
    status = campaign.run(Command([program, "{fewruns_id}"], timeout=2, directories=Directories(clean=True)), jobs=6)
    assert (status.state, status.counts.failed) == ("finished", 4)
    runs = campaign.runs()
    for run, reason in zip(
        runs, ["exit status 3", "timed out after 2 s", "found no", "ended by signal 11"], strict=False
    ):
        assert run.error.startswith(reason) and "\n100000\n" in run.error and run.error.endswith(f"run {run.id}")
    assert [run.outputs for run in runs[4:]] == [{"y": 1, "z": None}, {"y": 1, "z": 2}]
    assert sorted(path.name for path in Path("fewruns-runs", campaign.name).iterdir()) == list("12345")
    assert is_gone(lines("child")[0])


def test_a_worker_whose_first_runs_all_fail_stops_and_says_why(create, cli):
    campaign = create(**design(30))
    done = cli("work", campaign.name, "--", script("echo no licence >&2; exit 2"), status=1)
    assert "5 runs in a row failed" in done.stderr and done.stderr.rstrip().endswith("no licence")
    assert campaign.status().proposed == 5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["./missing"], "cannot start ./missing: No such file"),
        (["echo", "{x3}"], "{x3} is not a placeholder for any input; they are 'x1', 'x2'"),
        (["echo", "{x1:d}"], "cannot write 0.* as {x1:d}"),
    ],
)
def test_a_command_that_cannot_start_spends_no_run(create, words, cause):
    campaign = create(**design(3))
    with pytest.raises(SimulatorError, match=cause):
        campaign.run(Command(words), jobs=2)
    campaign.run(Command([script(LINEAR), "{x1}", "{x2}"]))
    assert_linear(campaign, 3)


def test_an_input_with_no_placeholder_is_pointed_out(create, caplog):
    create(**design(2)).run(Command(["echo", "{x1}"]))
    assert "no placeholder for 'x2'" in caplog.text


def test_the_program_gets_the_environment_without_the_token(create, server, monkeypatch):
    for name in ("FEWRUNS_TOKEN", "MY_COPY"):
        monkeypatch.setenv(name, server.token)
    monkeypatch.setenv("LICENCE_FILE", "27000")
    campaign = create(**design(2))
    campaign.run(Command([script("env > seen; echo 1")]))
    seen = Path("fewruns-runs", campaign.name, "1/seen").read_text()
    assert "LICENCE_FILE=27000" in seen and server.token not in seen


def test_what_a_program_leaves_running_is_ended(create):
    campaign = create(**design(2))
    campaign.run(Command([script(f"sleep 60 & echo $! >> {Path.cwd()}/children; echo 1")]), jobs=2)
    assert len(lines("children")) == 2 and all(map(is_gone, lines("children")))


def test_the_live_view_shows_counts_failures_and_intervals_with_names_as_text(create, server):
    campaign = create(inputs=[uniform("[red]a"), uniform("x2")], **design(14))
    program = script(f"[ $3 = 2 ] && exit 1; [ $3 = 14 ] && sleep 60; {LINEAR}")
    words = [sys.executable, "-m", "fewruns", "work", campaign.name, "--", program, "{[red]a}", "{x2}", "{fewruns_id}"]
    environment = {**os.environ, **server.environment, "TERM": "xterm", "NO_COLOR": "1", "COLUMNS": "120"}
    ours, theirs = pty.openpty()
    screen = bytearray()
    with subprocess.Popen(words, env=environment, stderr=theirs) as worker:
        try:
            until(
                lambda: screen.extend(os.read(ours, 65536)) or (b"y\x1b[0m: ok, 12 runs" in screen and b"x2 " in screen)
            )
        finally:
            worker.terminate()
            os.close(ours)
            os.close(theirs)
    for expected in ("run 2 failed: exit status 1", "12 completed, 1 failed, 1 under way", "[red]a", " to 0.8"):
        assert expected in screen.decode(errors="replace")
