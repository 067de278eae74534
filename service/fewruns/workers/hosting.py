"""The process in which an ImportedFunction runs. It reads a line of JSON for each run, and answers with one."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from fewruns.workers.directories import STDERR, STDOUT
from fewruns.workers.function import evaluate
from fewruns.workers.simulator import RunFailed, SimulatorError


def serve(reference: str) -> None:
    # The function gets other standard streams, so that nothing it prints or reads is taken for a message.
    with os.fdopen(os.dup(0)) as requests, os.fdopen(os.dup(1), "w") as answers:
        _redirect(0, Path(os.devnull), "rb")
        for line in requests:
            print(json.dumps(_answer(reference, **json.loads(line))), file=answers, flush=True)


def _answer(reference: str, inputs: dict[str, Any], shape: dict[str, int | None], directory: str) -> dict[str, Any]:
    _redirect(1, Path(directory, STDOUT), "ab")
    _redirect(2, Path(directory, STDERR), "ab")
    try:
        function = _load(reference)
        os.chdir(directory)
        return {"outputs": evaluate(function, inputs, shape)}
    except SimulatorError as error:
        return {"unusable": str(error)}
    except RunFailed as failure:
        reason, _, frames = str(failure).partition("\n")
        print(frames, file=sys.stderr)
        return {"failed": reason}


@cache
def _load(reference: str) -> Callable[..., Any]:
    module, _, name = reference.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = folder / Path(module).parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        function: Callable[..., Any] = attrgetter(name)(import_module(module))
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        raise SimulatorError(f"cannot import {reference}: {type(error).__name__}: {error}") from None
    return function


def _redirect(descriptor: int, path: Path, mode: str) -> None:
    with path.open(mode) as file:
        os.dup2(file.fileno(), descriptor)


if __name__ == "__main__":
    serve(sys.argv.pop())
