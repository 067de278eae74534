import os
import subprocess
import sys

import psutil
import pytest


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def spawn(tmp_path):
    """Starts Python in the background, with its output in the file `process.log`, and ends it after the test."""
    started = []

    def start(*arguments, env=None):
        log = tmp_path / f"process-{len(started)}.log"
        with log.open("wb") as file:
            words = [sys.executable, *map(str, arguments)]
            process = subprocess.Popen(words, env={**os.environ, **(env or {})}, stdout=file, stderr=file)
        process.log = log
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
            process.kill()
            process.wait()
