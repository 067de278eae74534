"""Many runs at once, in and out."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fewruns.client.asking import Asking
from fewruns.client.run import Batch, Run
from fewruns.errors import FewrunsError, InvalidInput, TooLarge
from fewruns.schemas import limits, tables
from fewruns.schemas.runs import Added, RunPage, RunView
from fewruns.schemas.tables import DecimalMark, Format, Imported

if TYPE_CHECKING:
    from pandas import DataFrame

File = str | os.PathLike[str]


class RunList(list[RunView]):
    def __init__(self, campaign: Tables) -> None:
        self._campaign = campaign

    def to_pandas(self) -> DataFrame:
        """A row for each run, by its id, with the columns of an export. Needs pandas."""
        import pandas

        spec = self._campaign.spec
        names = tables.value_columns(spec)
        rows = [[*tables.flatten(spec, run.inputs, run.outputs), run.error, run.state] for run in self]
        index = pandas.Index([run.id for run in self], name="fewruns_id", dtype=int)
        frame = pandas.DataFrame(rows, index, [*names, tables.ERROR, tables.STATE])
        return frame.astype(dict.fromkeys(names[len(spec.columns) :], float))


class Tables(Asking):
    def runs(self) -> RunList:
        """Every run, in the order handed out or added."""
        found = RunList(self)
        after: int | None = 0
        while after is not None:
            page = self._fetch(RunPage, "GET", "/runs", params={"after": after})
            found.extend(page.runs)
            after = page.next
        return found

    def add_runs(self, runs: Iterable[Mapping[str, Any]], *, dry_run: bool = False) -> Added:
        """Add results, all or nothing. Each has `outputs` or `error`, and `inputs` or the `id` of a proposed run."""
        return self._fetch(Added, "POST", "/runs", json={"runs": list(runs)}, params={"dry_run": dry_run})

    def import_table(
        self,
        table: File | bytes | DataFrame,
        *,
        dry_run: bool = False,
        replicates: bool = False,
        decimal: DecimalMark | None = None,
        sheet: str | None = None,
    ) -> Imported:
        """Add the results in a CSV or xlsx file, or in a data frame, all or nothing.

        Rows that are stored already are skipped, unless they are `replicates`.
        """
        if isinstance(table, str | os.PathLike):
            body = read_file(Path(table))
        elif isinstance(table, bytes):
            body = table
        else:
            body = table.to_csv(index=any(table.index.names) and table.index.name != "fewruns_id").encode()
        kind = tables.MEDIA_TYPES["xlsx" if body.startswith(b"PK\x03\x04") else "csv"]
        options = {"dry_run": dry_run, "replicates": replicates, "decimal": decimal, "sheet": sheet}
        return self._fetch(Imported, "POST", "/runs", content=body, content_type=kind, params=options)

    def table(self, format: Format = "csv") -> bytes:
        """Every run, as the content of a file."""
        return self.connection.send("GET", f"{self.path}/runs", params={"format": format}).content

    def export(self, path: File) -> None:
        """Write every run to a `.csv` or `.xlsx` file. A file of that name is replaced, once the new one is whole."""
        path = Path(path)
        body, partial = self.table(_format_of(path)), path.with_name(f".{path.name}.{secrets.token_hex(4)}")
        try:
            partial.write_bytes(body)
            partial.replace(path)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise InvalidInput(f"cannot write {path}: {error.strerror}") from None

    def worksheet(self, path: File, count: int = 1, *, lease_seconds: float | None = None, **options: Any) -> Batch:
        """Like `ask`, with the runs written to a new `.xlsx` or `.csv` file to fill in. No runs, no file."""
        path = Path(path)
        format, leased = _format_of(path), list[Run]()
        lease_seconds = lease_seconds or max(self.spec.lease_seconds, tables.BENCH_SECONDS)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise InvalidInput(f"{path} exists, and may hold results; give the new worksheet another name") from None
        try:
            batch = leased = self.ask(count, lease_seconds=lease_seconds, **options)
            if batch:
                chosen = {"runs": ",".join(str(run.id) for run in batch), "format": format}
                path.write_bytes(self.connection.send("GET", f"{self.path}/worksheet", params=chosen).content)
            else:
                path.unlink()
            return batch
        except BaseException:
            path.unlink(missing_ok=True)
            with suppress(FewrunsError):
                for run in leased:
                    run.release(patience=0)
            raise


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            body = file.read(limits.IMPORT_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    if len(body) > limits.IMPORT_BYTES:
        raise TooLarge(f"{path} is larger than {limits.IMPORT_BYTES >> 20} MiB, which is the limit")
    return body


def _format_of(path: Path) -> Format:
    for format in tables.MEDIA_TYPES:
        if path.suffix.lower() == f".{format}":
            return format
    raise InvalidInput(f"{path}: the name must end in .xlsx or .csv")
