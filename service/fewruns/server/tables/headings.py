"""Match a table's headings to a campaign's names: exactly, else by their letters, else without a unit at the end."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from fewruns.errors import Fault, InvalidInput
from fewruns.schemas.spec import CampaignSpec
from fewruns.schemas.tables import ERROR, RUN, STATE, value_columns
from fewruns.server.tables.numbers import any_reading

_FILLER = re.compile(r"^#|[\s_\u200b\ufeff]+|(?<=\w)-(?=[^\W\d])")
_UNIT = re.compile(r"\s*(\([^()]*\)|\[[^][]*\]|\s/\s.*)$")
_STEP = re.compile(r"(?P<name>.*?\S) ?[(\[_@ ]?(?P<step>-?\d{1,20}(?:[.,]\d{1,20})?(?:[eE][-+]?\d{1,3})?)[])]?")


def loosely(text: str) -> str:
    return _FILLER.sub("", unicodedata.normalize("NFKC", text).casefold())


def split_step(heading: str) -> tuple[str, float] | None:
    """The series and the step of a heading such as `T[10]`, `T_10` or `T (10.0)`."""
    found = _STEP.fullmatch(heading)
    return (found["name"], step) if found and (step := any_reading(found["step"])) is not None else None


class Headings:
    def __init__(self, spec: CampaignSpec) -> None:
        names = [*value_columns(spec), RUN, STATE, ERROR]
        self._exact = {name: name for name in names}
        alike = Counter(map(loosely, names))
        self._loose = {loosely(name): name for name in names if alike[loosely(name)] == 1}
        self._steps = {
            (output.name, step): column
            for output in spec.outputs
            for step, column in zip(output.axis or (), output.columns, strict=False)
        }
        self._series = {loosely(name): name for name, _ in self._steps}
        self._ways: list[Callable[[str], str | None]] = [self._exact.get, self._by_letters, self._without_unit]

    def count(self, header: list[str]) -> int:
        return len({name for text in header for way in self._ways if text and (name := way(text[:400]))})

    def locate(self, header: list[str]) -> dict[str, int]:
        """The position of each name's column. A closer match wins; two equally close ones are an error."""
        found: dict[str, int] = {}
        for way in self._ways:
            taken, earlier = set(found.values()), set(found)
            for at, text in enumerate(header):
                if at not in taken and text and (name := way(text[:400])) and name not in earlier:
                    if name in found:
                        message = f"columns {found[name] + 1} and {at + 1} both have this name; rename or remove one"
                        raise InvalidInput.listing([Fault(message, column=name)])
                    found[name] = at
        return found

    def _by_letters(self, text: str) -> str | None:
        if name := self._loose.get(loosely(text)):
            return name
        if self._steps and (split := split_step(text)):
            return self._steps.get((self._series.get(loosely(split[0]), ""), split[1]))
        return None

    def _without_unit(self, text: str) -> str | None:
        bare = _UNIT.sub("", text)
        return None if bare == text else self._exact.get(bare) or self._by_letters(bare)
