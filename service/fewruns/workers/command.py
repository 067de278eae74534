"""A program as a simulator."""

import logging
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from fewruns.schemas.inputs import Categorical, Constant
from fewruns.schemas.runs import Outputs
from fewruns.schemas.spec import CampaignSpec
from fewruns.workers.directories import INPUTS, STDERR, STDOUT, Directories, PathLike, tail
from fewruns.workers.outputs import listed
from fewruns.workers.placeholders import RUN_ID, fill, names_in
from fewruns.workers.processes import ProcessGroup
from fewruns.workers.reading import read_outputs
from fewruns.workers.simulator import Job, RunFailed, Simulator, SimulatorError

log = logging.getLogger("fewruns.workers")
OUTPUTS = "outputs.json"
_OUTPUT_BYTES = 32 * 2**20
_OPTION = re.compile(r"(-[\w-]+=)?(.*)", re.S)


class Command(Simulator):
    """Runs `words`, with their placeholders filled and with no shell, in a new directory for each run.

    Outputs are read from `output_file` there, else from outputs.json if the program writes one, else from its stdout.
    """

    def __init__(
        self,
        words: Sequence[PathLike],
        *,
        output_file: str | None = None,
        timeout: float | None = None,
        directories: Directories | None = None,
    ) -> None:
        if isinstance(words, str) or not words:
            raise SimulatorError("give the command as a list: the program, then its arguments")
        if output_file and (Path(output_file).is_absolute() or ".." in Path(output_file).parts):
            raise SimulatorError(
                f"the output file must be inside the run's directory, or runs would share {output_file}"
            )
        self.output_file, self.timeout, self.directories = output_file, timeout, directories or Directories()
        program, *arguments = map(str, words)
        self.words = [self._locate_program(program), *map(self._locate, arguments)]

    def check(self, spec: CampaignSpec) -> None:
        columns = spec.columns
        for word in self.words[1:]:
            if re.fullmatch(r"(-[\w-]+=)?\{[^\W\d]\w*(:\S+)?\}", word) and not names_in(word, columns):
                raise SimulatorError(f"{word} is not a placeholder for any input; they are {listed(columns)}")
        for option, word in pairwise(self.words):
            # `sh -c` or `python -c` would read a value as code.
            is_script = re.fullmatch(r"-[a-z]?[ce]", option) and " " in word
            if is_script and (risky := names_in(word, _with_odd_text(spec)) - {RUN_ID}):
                raise SimulatorError(
                    f"the values of {listed(risky)} would be read as code inside the script after {option}; "
                    "pass the placeholder as an argument of its own"
                )
        texts = [*self.words[1:], *(template.text for template in self.directories.templates.values())]
        used = {name for text in texts for name in names_in(text, columns)} - {RUN_ID}
        if unused := [name for name in columns if name not in used and (used or self.directories.templates)]:
            log.warning("no placeholder for %s, which the program can only get from %s", listed(unused), INPUTS)

    def __call__(self, job: Job) -> Outputs:
        words = [self.words[0], *(fill(word, job) for word in self.words[1:])]
        with self.directories.enter(job) as directory:
            source = directory / (self.output_file or OUTPUTS)
            before = _stamp(source)
            with (directory / STDOUT).open("ab") as stdout, (directory / STDERR).open("ab") as stderr:
                group = ProcessGroup(words, directory, job.token, subprocess.DEVNULL, stdout, stderr)
            try:
                if job.wait_for(group.leader.wait, self.timeout):
                    group.fail(job)
            finally:
                group.end()
            if _stamp(source) == before:  # A file that was copied in is not this run's result.
                if self.output_file:
                    raise RunFailed(f"the program wrote no {self.output_file}")
                source = directory / STDOUT
            return read_outputs(tail(source, _OUTPUT_BYTES), job.shape, job.inputs)

    def __str__(self) -> str:
        return shlex.join(self.words)

    def _locate_program(self, program: str) -> str:
        if found := "/" not in program and shutil.which(program):
            return str(Path(found).absolute())
        located = self._locate(program)
        return f"./{located}" if located in self.directories.sources else located

    def _locate(self, word: str) -> str:
        """Runs start elsewhere, so a file that is here gets its full path, unless each run has its own."""
        option, text = map(str, _OPTION.findall(word)[0])
        path = Path(text).absolute()
        for name, source in self.directories.sources.items():
            if path == source:
                return option + name
        own = {*self.directories.sources, INPUTS, OUTPUTS, *Path(self.output_file or "").parts[:1]}
        if not (parts := Path(text).parts) or parts[0] in own or Path(text).is_absolute():
            return word
        # A bare word that is a directory's name is more likely a subcommand. Unlike Path's, these tests never raise.
        is_here = os.path.exists(text) if "/" in text else os.path.isfile(text)  # noqa: PTH110, PTH113
        return f"{option}{path}" if is_here else word


def _with_odd_text(spec: CampaignSpec) -> list[str]:
    levels = {law.name: law.values for law in spec.inputs if isinstance(law, Categorical)}
    levels |= {law.name: [law.value] for law in spec.inputs if isinstance(law, Constant)}
    return [name for name, values in levels.items() if not all(re.fullmatch(r"[\w.+/-]+", str(it)) for it in values)]


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None
