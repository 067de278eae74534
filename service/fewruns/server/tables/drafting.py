"""Draft a campaign's spec from a table of runs. It is a guess for a person to edit, and says what it assumed."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from statistics import median
from typing import Any

import tomli_w

from fewruns.errors import InvalidInput
from fewruns.schemas import limits
from fewruns.schemas.spec import RESERVED_PREFIX, CampaignSpec
from fewruns.schemas.tables import DecimalMark
from fewruns.server.tables import numbers
from fewruns.server.tables.grids import Cell, is_blank, text_of
from fewruns.server.tables.headings import loosely, split_step
from fewruns.server.tables.levels import TRUTHS
from fewruns.server.tables.opening import Source, Table, open_table
from fewruns.server.tables.reading import MOST_FAULTS, listed
from fewruns.server.tables.trimming import drop_non_runs

_BOOKKEEPING = re.compile(
    r"(run|sample|row|exp|experiment|case|trial)?(id|no\.?|nr\.?|number|index|#)?|unnamed:\d+|date"
)
_REMARKS = re.compile(r"notes?|comments?|remarks?")
_PREFACE = """\
# A draft from {rows:,} rows. Check which columns are inputs and which are outputs.
# The indices describe the laws below, so change each to what you believe about that input.
"""


def draft_spec(name: str, sources: Sequence[Source], results: Sequence[str], decimal: DecimalMark | None) -> str:
    """TOML text. Without `results`, the outputs are any series, the last file's numbers, or else the last number."""
    table = open_table(sources, lambda _: 0)
    if not table.places or all(is_blank(it) or numbers.is_number(it) for it in table.header):
        raise InvalidInput("the table needs a row of names, and runs below it")
    named = [at for at, text in enumerate(table.header) if text and not text.lower().startswith(RESERVED_PREFIX)]
    numeric = [at for at in named if _is_numeric(table.columns[at]) and not _is_bookkeeping(table, at)]
    notes = drop_non_runs(table, numeric, [], None)
    values = _read_numbers(table, numeric, decimal)
    outputs = _choose_outputs(table, named, numeric, results)
    last = len(table.header) if results or table.last_file else max(outputs)
    laws, left_out = [], []
    for at in named:
        if at not in outputs:
            law = _numeric_law(values[at]) if at in values else _label_law(table, at) if at < last else None
            laws.append({"name": table.header[at], **law}) if law else left_out.append(table.header[at])
    spec = {"name": name, "outputs": _outputs([table.header[at] for at in outputs])}
    CampaignSpec.parse({**spec, "inputs": laws})
    notes += [f"Columns left out: {listed(left_out, 50)}."] if left_out else []
    preface = _PREFACE.format(rows=len(table.places)) + "".join(f"# {note}\n" for note in notes)
    plain = all(isinstance(output, str) for output in spec["outputs"])
    head = tomli_w.dumps(spec if plain else {**spec, "outputs": [_as_table(it) for it in spec["outputs"]]})
    return "\n".join([preface, head, *(f"[[inputs]]\n{tomli_w.dumps(law)}" for law in laws)])


def _as_table(output: Any) -> Any:
    return {"name": output} if isinstance(output, str) else output


def _is_numeric(cells: Sequence[Cell]) -> bool:
    sample = [cell for cell in cells[:: 1 + len(cells) // 500] if not (is_blank(cell) or numbers.is_missing(cell))]
    if any(isinstance(cell, numbers.Uncalculated) for cell in sample):
        return True
    return sum(map(numbers.is_number, sample)) > len(sample) / 2


def _is_bookkeeping(table: Table, at: int) -> bool:
    name = loosely(table.header[at])
    return bool(_BOOKKEEPING.fullmatch(name) or _REMARKS.fullmatch(name))


def _read_numbers(table: Table, numeric: list[int], decimal: DecimalMark | None) -> dict[int, list[float]]:
    """Each column's finite values."""
    faults, values = list(table.misshapen.values()), {at: list[float]() for at in numeric}
    readers = numbers.readers([table.columns[at] for at in numeric], decimal, table.separator)
    for at, read in zip(numeric, readers, strict=True):
        for place, cell in zip(table.places, table.columns[at], strict=True):
            try:
                if (value := read(cell)) is not None and math.isfinite(value):
                    values[at].append(value)
            except ValueError as error:
                faults += [place.fault(str(error), table.header[at])] * (len(faults) < MOST_FAULTS)
    if faults:
        raise InvalidInput.listing(faults)
    return values


def _choose_outputs(table: Table, named: list[int], numeric: list[int], results: Sequence[str]) -> list[int]:
    series = {
        at: split[0] for at in named if table.header[at].endswith("]") and (split := split_step(table.header[at]))
    }
    chosen = set()
    for result in results:
        found = [at for at in named if result in (table.header[at], series.get(at))]
        if not (found := found or [at for at in named if loosely(table.header[at]) == loosely(result)]):
            raise InvalidInput(f"there is no column {result!r}; the table has {listed(table.header, 20)}")
        chosen.update(found)
    if not results:
        if len(named) < 2 or not numeric:
            raise InvalidInput("the table needs a column of numbers for an output, and at least one for an input")
        first = table.last_file or min((at for at in series if at > named[0]), default=numeric[-1])
        chosen = {at for at in numeric if at >= first} or {numeric[-1]}
    return sorted(chosen)


def _outputs(headings: list[str]) -> list[Any]:
    steps: dict[str, list[float]] = defaultdict(list)
    for text in headings:
        name, *step = (text.endswith("]") and split_step(text)) or [text]
        steps[str(name)] += map(float, step)
    return [{"name": name, "axis": sorted(axis)} if axis else name for name, axis in steps.items()]


def _numeric_law(values: list[float]) -> dict[str, Any] | None:
    if not values:
        return None
    lower, upper = min(values), max(values)
    whole = all(value.is_integer() and abs(value) < 2**53 for value in values)
    if lower == upper:
        return {"distribution": "constant", "value": lower}
    if whole and upper - lower <= 2 * len(set(values)):
        return {"distribution": "integer", "lower": int(lower), "upper": int(upper)}
    if lower > 0 and upper > 100 * lower and median(values) < upper / 8:
        return {"distribution": "loguniform", "lower": _outward(lower, lower, -1), "upper": _outward(upper, upper, 1)}
    span = upper - lower
    return {"distribution": "uniform", "lower": _outward(lower, span, -1), "upper": _outward(upper, span, 1)}


def _outward(bound: float, scale: float, side: int) -> float:
    """The bound with fewer digits, moved by less than a hundredth of `scale`."""
    with suppress(OverflowError):
        digits = 2 - math.floor(math.log10(scale))
        if side * ((rounded := round(bound, digits)) - bound) < 0:
            rounded = round(rounded + side * 10.0**-digits, digits)
        return rounded + 0.0
    return bound


def _label_law(table: Table, at: int) -> dict[str, Any] | None:
    cells = table.columns[at]
    if _is_bookkeeping(table, at) or not all(isinstance(it, str | bool) and not is_blank(it) for it in cells):
        return None
    # Levels that differ only in letter case or spacing are one level, typed in two ways.
    spellings = {loosely(text): text for text in sorted({text_of(cell) for cell in cells}, reverse=True)}
    levels: list[Any] = sorted(spellings.values())
    if spellings.keys() <= TRUTHS.keys():
        levels = sorted({TRUTHS[word] for word in spellings})
    if not 1 < len(levels) <= min(limits.CATEGORIES, len(cells) / 2) or not all(str(it).isprintable() for it in levels):
        return None
    return {"distribution": "categorical", "values": levels}
