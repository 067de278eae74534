"""Write runs as a table, each with a tag that names the run and its campaign."""

import hashlib
import re
from collections.abc import Iterable

from fewruns.schemas.spec import CampaignSpec
from fewruns.schemas.tables import ERROR, RUN, STATE, Format, value_columns
from fewruns.server.tables import delimited, workbook
from fewruns.server.tables.grids import Cell

_TAG = re.compile(r"run-(\d{1,9})-[0-9a-f]{8}")


def tag(uid: str, run_id: int) -> str:
    """The check at the end differs for each run, so that dragging a tag down a column names no other run."""
    return f"run-{run_id}-{hashlib.sha256(f'{uid} {run_id}'.encode()).hexdigest()[:8]}"


def tagged_run(uid: str, text: str) -> int | None:
    """The run that `text` names, if it is one of this campaign."""
    found = _TAG.fullmatch(text.lower())
    return int(found[1]) if found and found[0] == tag(uid, int(found[1])) else None


def write_table(spec: CampaignSpec, rows: Iterable[list[Cell]], format: Format, *, with_state: bool) -> bytes:
    """Each row holds a tag, the values, an error and, if `with_state`, a state."""
    names = value_columns(spec)
    header = [RUN, *names, ERROR, *([STATE] if with_state else [])]
    if format == "csv":
        return delimited.write(header, rows)
    return workbook.write(header, rows, shaded=range(1 + len(spec.columns), 1 + len(names)))
