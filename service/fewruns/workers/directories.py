"""Give each run a directory of its own, which holds its inputs and its logs."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from fewruns.workers.placeholders import fill
from fewruns.workers.simulator import Job, RunFailed, SimulatorError

PathLike = str | os.PathLike[str]
INPUTS, STDOUT, STDERR = "inputs.json", "stdout.log", "stderr.log"
_TEMPLATE_SUFFIXES = (".template", ".tmpl", ".tpl")
_TAIL_BYTES = 3000


class Template(NamedTuple):
    text: str
    mode: int


class Directories:
    """Run 17 gets `root`/CAMPAIGN/17, or 17.2 if that exists, with inputs.json, the filled `templates` and `copies`.

    With `clean`, the directory of a run that gave every output is erased once the result is safe.
    """

    def __init__(
        self,
        root: PathLike = "fewruns-runs",
        *,
        templates: Iterable[PathLike] = (),
        copies: Iterable[PathLike] = (),
        clean: bool = False,
    ) -> None:
        self.root, self.clean = Path(root).absolute(), clean
        self.sources: dict[str, Path] = {}
        """Where each file that a run starts with comes from, by its name in the run's directory."""
        self.templates: dict[str, Template] = {}
        for path in map(Path, templates):
            name = self._add(path.stem if path.suffix in _TEMPLATE_SUFFIXES else path.name, path)
            # Bytes that are not UTF-8 pass through unchanged, as do line endings.
            self.templates[name] = Template(path.read_bytes().decode(errors="surrogateescape"), path.stat().st_mode)
        for path in map(Path, copies):
            self._add(path.name, path)
            if self.root.resolve().is_relative_to(path.resolve()):
                raise SimulatorError(f"cannot copy {path} for each run, because the runs' directories are inside it")

    @contextmanager
    def enter(self, job: Job) -> Iterator[Path]:
        """A new directory for the job. A failure inside the block gets the ends of its logs."""
        try:
            directory = self._make(job)
        except OSError as error:
            raise SimulatorError(f"cannot prepare the directory of run {job.id}: {error}") from None
        try:
            yield directory
        except RunFailed as failure:
            logs = [f"--- {name}\n{text}" for name in (STDOUT, STDERR) if (text := tail(directory / name).rstrip())]
            raise RunFailed(str(failure), "\n".join([f"in {directory}", *logs])) from None
        if self.clean:
            job.afterwards.append(partial(shutil.rmtree, directory, ignore_errors=True))

    def _add(self, name: str, path: Path) -> str:
        if not path.exists():
            raise SimulatorError(f"there is no file {path}")
        if name in (*self.sources, STDOUT, STDERR):
            raise SimulatorError(f"two files in each run's directory would be named {name}")
        self.sources[name] = path.absolute()
        return name

    def _make(self, job: Job) -> Path:
        # Never an old directory, in which a stale output file could pass for this run's.
        (parent := self.root / job.campaign).mkdir(parents=True, exist_ok=True)
        for number in count(1):
            directory = parent / (f"{job.id}.{number}" if number > 1 else str(job.id))
            with suppress(FileExistsError):
                directory.mkdir()
                break
        (directory / INPUTS).write_text(json.dumps(job.inputs) + "\n")
        for name, source in self.sources.items():
            if template := self.templates.get(name):
                (directory / name).write_bytes(fill(template.text, job).encode(errors="surrogateescape"))
                (directory / name).chmod(template.mode)
            elif source.is_dir():
                shutil.copytree(source, directory / name)
            else:
                shutil.copy2(source, directory / name)
        return directory


def tail(path: Path, size: int = _TAIL_BYTES) -> str:
    """The whole lines among the last `size` bytes of a file. Nothing if there is no such file."""
    try:
        with path.open("rb") as file:
            start = file.seek(max(0, path.stat().st_size - size))
            text = file.read(size).decode("utf-8-sig", errors="replace")
    except OSError:
        return ""
    return (text.partition("\n")[2] or text) if start else text
