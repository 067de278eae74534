"""Find a run's outputs in what a program printed or wrote."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from fewruns.schemas.limits import OUTPUT_VALUES
from fewruns.schemas.runs import Outputs
from fewruns.workers.outputs import collect, listed, read_number
from fewruns.workers.simulator import RunFailed, Shape

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_OBJECT = re.compile(r'^[ \t]*(?=\{\s*")', re.M)
_LAST_OBJECTS = 100
_SEPARATOR = re.compile(r"[\s,;]+")


def read_outputs(text: str, shape: Shape, inputs: Iterable[str] = ()) -> Outputs:
    """From the last JSON object that names an output, else the last `name = value` lines, else bare numbers."""
    text = _COLOURS.sub("", text)
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    found = (
        _from_json(text, shape)
        or _from_lines(lines, "=", shape, inputs)
        or _from_lines(lines, ":", shape, inputs)
        or _from_bare_numbers(lines, shape)
    )
    if not found:
        bare = ", nor a lone number on the last line" if len(shape) == 1 else ""
        raise RunFailed(f"found no JSON object or `name = value` line for {listed(shape)}{bare}")
    return collect(found, shape)


def _from_json(text: str, shape: Shape) -> dict[str, Any]:
    # Last first, but the outermost of an indented object before those inside it.
    starts = [(len(found[0]), -found.end()) for found in _OBJECT.finditer(text)]
    for _, start in sorted(starts)[:_LAST_OBJECTS]:
        with suppress(ValueError, RecursionError):
            document: dict[str, Any] = json.JSONDecoder().raw_decode(text, -start)[0]
            if document.keys() & shape.keys():
                return document
    return {}


def _from_lines(lines: list[str], sign: str, shape: Shape, inputs: Iterable[str]) -> dict[str, Any]:
    """A name starts its line or follows another pair, so that `error in y = 1e-9` is not taken for y."""
    names = "|".join(map(re.escape, sorted(shape, key=len, reverse=True)))
    label = re.compile(rf"(?:^|{sign}[^{sign}]*?(?:[\d.]\s|[,;])\s*)({names})\s*(?={sign})", re.I)
    # SPICE and Fortran change a name's case. But T and t are different quantities more often than not.
    spellings = Counter(name.lower() for name in (*shape, *inputs))
    caseless = {name.lower(): name for name in shape if len(name) > 1 and spellings[name.lower()] == 1}
    exact: dict[str, Any] = {}
    loose: dict[str, Any] = {}
    for line in reversed(lines):
        for found in reversed([*label.finditer(line)]) if sign in line else ():
            name, into = (found[1], exact) if found[1] in shape else (caseless.get(found[1].lower()), loose)
            if name and name not in into:
                into[name] = _values(line[found.end() + 1 :])
        if len(exact) == len(shape):
            break
    return loose | exact


def _values(text: str) -> list[str] | str:
    """The numbers that `text` starts with. A unit or a remark may follow, after a space."""
    numbers: list[str] = []
    for word in _words(text):
        if read_number(word) is None:
            if not numbers or word[0] in "+-.*/0123456789":
                return text.strip()
            break
        numbers.append(word)
    return numbers[0] if len(numbers) == 1 else numbers


def _from_bare_numbers(lines: list[str], shape: Shape) -> dict[str, Any]:
    """The lines of nothing but numbers that end the text."""
    rows = []
    for words in map(_words, reversed(lines[-OUTPUT_VALUES - 1 :])) if len(shape) == 1 else ():
        if any(read_number(word) is None for word in words):
            break
        rows.append(words)
    numbers = [word for words in reversed(rows) for word in words]
    return dict.fromkeys(shape, numbers[0] if len(numbers) == 1 else numbers) if numbers else {}


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATOR.split(text.replace("[", " ").replace("]", " ")) if word]
