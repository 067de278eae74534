"""Make and read files as another program would: with openpyxl and the standard library."""

import csv
import io

import openpyxl

from fewruns.errors import InvalidInput
from fewruns.schemas.spec import CampaignSpec
from fewruns.server.tables.opening import Source
from fewruns.server.tables.reading import read_runs
from tests.support.specs import make_spec


def as_csv(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue().encode()


def as_xlsx(rows=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Sheet1": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    return saved(book)


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def rows_of(body):
    if body.startswith(b"PK"):
        return [list(row) for row in openpyxl.load_workbook(io.BytesIO(body)).active.values]
    return list(csv.reader(io.StringIO(body.decode("utf-8-sig"), newline="")))


def read(*bodies, decimal=None, sheet=None, **spec):
    """What the reader makes of files, or its error."""
    sources = [
        Source(body.encode() if isinstance(body, str) else body, f"file{at}" if len(bodies) > 1 else None, sheet)
        for at, body in enumerate(bodies, 1)
    ]
    reading = read_runs(CampaignSpec.parse(make_spec(**spec)), sources, decimal)
    if reading.faults:
        raise InvalidInput.listing(reading.faults)
    return reading


def values(*bodies, **options):
    return [[*row.inputs.values(), *row.outputs.values()] for row in read(*bodies, **options).rows]


def counts(imported):
    return {name: count for name in ("added", "completed", "failed", "skipped") if (count := getattr(imported, name))}
