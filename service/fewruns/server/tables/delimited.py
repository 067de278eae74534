"""CSV, and its cousins with semicolons, tabs, bars or spaces."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from charset_normalizer import from_bytes

from fewruns.errors import Fault, InvalidInput, Malformed, TooLarge
from fewruns.server.tables import grids
from fewruns.server.tables.grids import Cell, Grid, Recognise

_SEPARATORS = "\t;|, "  # Where two give a table, the earlier is the less likely to be part of a cell.
# A table has too few letters to judge an encoding by how the text looks, so the first that fits is taken.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_SAMPLE = 2**21
_MOST_LINES = 2**20  # Blank ones included: the height of a spreadsheet.
# A spreadsheet would run such text as a formula. An apostrophe in front keeps it text.
_RISKY = re.compile(r"'*\s*[-=+@]|'*[\t\r]")


def read(body: bytes, recognise: Recognise) -> Grid:
    readings = from_bytes(body, cp_isolation=_ENCODINGS, threshold=math.inf)
    decoded = min(readings, key=lambda it: _ENCODINGS.index(it.encoding), default=None)
    if decoded is None or "\0" in (text := str(decoded).removeprefix("\ufeff").rstrip(_SEPARATORS + "\r\n\x1a")):
        raise Malformed("this is neither Unicode or Western text nor a workbook; save it as CSV in UTF-8, or as xlsx")
    if (lines := max(text.count("\n"), text.count("\r"))) > _MOST_LINES:
        raise TooLarge(f"the file has {lines:,} lines, and the limit is {_MOST_LINES:,}")
    sample = text[:_SAMPLE]
    separator = max(_SEPARATORS, key=lambda it: grids.find_header(grids.filled(_try(sample, it)), recognise).merit)
    padding = 2 * text.count("  ") if separator == " " else 0
    grids.check_cells(text.count(separator) - padding + lines)
    rows = _split(text, separator)
    if "'" in text:
        rows = ([it[1:] if it.startswith("'") and _RISKY.match(it) else it for it in row] for row in rows)
    return Grid(grids.collect(grids.filled(rows)), separator)


def write(header: list[str], rows: Iterable[list[Cell]]) -> bytes:
    """Every digit of every number. Excel needs a byte-order mark to see UTF-8, and plain ASCII is better without."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(map(_guarded, header))
    writer.writerows([_guarded(cell) if type(cell) is str else cell for cell in row] for row in rows)
    text = out.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _guarded(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) else text


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    if separator == " ":
        lines = (line.replace("\t", " ").strip().removeprefix("#") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _try(sample: str, separator: str) -> Iterator[list[str]]:
    with suppress(csv.Error):
        yield from _reader(sample, separator, strict=False)


def _split(text: str, separator: str) -> Iterator[list[str]]:
    number = cells = 0
    try:
        # Were it not strict, a stray quotation mark in a note would swallow the rows below it.
        for row in _reader(text, separator, strict=True):
            number, cells = number + 1, cells + len(row)
            grids.check_cells(cells)
            yield row
    except csv.Error as error:
        cause = "a cell is too long, or " * ("limit" in str(error)) + 'a quotation mark (") is stray or never closed'
        raise InvalidInput.listing([Fault(cause, row=number + 1)]) from None
