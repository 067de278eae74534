"""Commands that work on files alone, with no server."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from fewruns.cli.arguments import AsJson
from fewruns.cli.printing import busy, cell, print_json
from fewruns.errors import InvalidInput

if TYPE_CHECKING:
    from fewruns.schemas.spec import CampaignSpec
    from fewruns.server.modelling.evidence import RunRecord
    from fewruns.server.tables.opening import Source
    from fewruns.server.tables.reading import Reading

_SEVERAL = "CSV or xlsx. Files with the same columns follow one another; others stand side by side."
_Files = Annotated[list[Path], typer.Argument(metavar="RUNS...", help=_SEVERAL)]
Decimal = Annotated[Literal["point", "comma"] | None, typer.Option(help="The decimal mark, if 1,234 is in doubt.")]
Sheet = Annotated[str | None, typer.Option(help="The sheet to read, if several hold a table.")]


def analyze(
    spec: Annotated[Path, typer.Argument(help="A .toml or .json spec; `fewruns init` drafts one.")],
    files: _Files,
    decimal: Decimal = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Show the Sobol indices of runs that you already have, with no server."""
    from fewruns.client.spec_files import read_spec
    from fewruns.schemas.spec import CampaignSpec
    from fewruns.server.tables.reading import read_runs

    if spec.suffix.lower() in (".csv", ".xlsx"):
        raise InvalidInput(f"the spec comes first: fewruns analyze SPEC.toml {spec}; `fewruns init` drafts one")
    document = read_spec(spec)
    declared = CampaignSpec.parse({"name": _slug(spec)} | document if isinstance(document, dict) else document)
    reading = read_runs(declared, _sources(files, sheet), decimal)
    records = _records(declared, reading)
    for note in reading.notes:
        print(cell(note), file=sys.stderr)
    with busy("Fitting"):
        # Threads slow down factorisations of this size. The libraries read these when they load.
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        from fewruns.server.modelling import planning, views
        from fewruns.server.modelling.evidence import Evidence

        planning.check(declared)
        found = views.indices(Evidence(declared, records))
    print_json(found) if as_json else print(found)


def init(
    files: _Files,
    result: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="An output's column; repeatable.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A new file, not standard output.")] = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
) -> None:
    """Draft a spec from a table of runs, for you to edit."""
    from fewruns.server.tables.drafting import draft_spec

    text = draft_spec(_slug(output or files[0]), _sources(files, sheet), result or [], decimal)
    if not output:
        sys.stdout.buffer.write(text.encode())
        return
    if output.exists():
        raise InvalidInput(f"{output} exists; choose another name, or remove it")
    output.write_text(text, encoding="utf-8")
    print(f"Wrote {output}. Check its laws and outputs, then: fewruns analyze {output} {' '.join(map(str, files))}")


def _slug(path: Path) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", path.stem).strip("._-")[:100] or "runs"


def _sources(files: list[Path], sheet: str | None) -> list[Source]:
    from fewruns.client.tables import read_file
    from fewruns.server.tables.opening import Source

    if len({path.resolve() for path in files}) < len(files):
        raise InvalidInput("a file is named twice")
    return [Source(read_file(path), str(path) if len(files) > 1 else None, sheet) for path in files]


def _records(spec: CampaignSpec, reading: Reading) -> list[RunRecord]:
    """In one table, a run's id is its row, so that a warning about a run says where to look."""
    from fewruns.server.campaigns.checking import check_inputs, check_outputs
    from fewruns.server.modelling.evidence import RunRecord
    from fewruns.server.tables.reading import MOST_FAULTS

    records, faults = [], list(reading.faults)
    by_row = len({row.place.file for row in reading.rows}) == 1
    for count, row in enumerate(reading.rows, 1):
        try:
            inputs, outputs = check_inputs(spec, row.inputs), check_outputs(spec, row.outputs)
            state = "completed" if outputs else "failed"
            records.append(RunRecord(row.place.row if by_row else count, state, inputs, outputs))
        except InvalidInput as error:
            faults += [replace(fault, field=row.place.file, row=row.place.row) for fault in error.faults]
            if len(faults) >= MOST_FAULTS:
                break
    if faults:
        raise InvalidInput.listing(sorted(faults, key=lambda fault: (fault.field or "", fault.row or 0)))
    if not records:
        raise InvalidInput("the table has no row with a result")
    return records
