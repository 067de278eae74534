"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator

import python_calamine as calamine

from fewruns.errors import InvalidInput, Malformed, TooLarge
from fewruns.server.tables import grids
from fewruns.server.tables.grids import Cell, Grid, Line, Recognise
from fewruns.server.tables.numbers import Uncalculated

UNPACKED_BYTES = 512 * 2**20
_PACKING, _ALWAYS_FINE = 200, 16 * 2**20  # Real sheets unpack to 5 to 30 times their size.
# Only cells with content: one that is merely formatted closes its own tag.
_COLUMN = re.compile(rb""" r=["']([A-Za-z]{1,7})\d+["'][^<>/]*>(?!</)""")
_ROW = re.compile(rb""" r=["'][A-Za-z]+(\d{1,12})["'][^<>/]*>(?!</)""")
_UNCALCULATED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"(?: s="\d+")?(?: t="n")?><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read(body: bytes, recognise: Recognise, name: str | None) -> Grid:
    """The sheet `name`, or else the one visible sheet that holds the table."""
    try:
        uncalculated = _inspect(body)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(body))
        sheets = [it for it in book.sheets_metadata if it.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [it.name for it in sheets if it.visible == calamine.SheetVisibleEnum.Visible]
        if name is not None:
            names = [it.name for it in sheets if it.name.casefold() == name.casefold()]
        if not names:
            raise InvalidInput(f"there is no sheet {name!r}; the workbook has {_listed(it.name for it in sheets)}")
        if len(names) > 1:
            merits = {it: grids.find_header(_lines(book, it), recognise).merit for it in names}
            best = max(merits.values())
            names = [it for it in names if merits[it] == best]
            if len(names) > 1 and best > (0, 0):
                raise InvalidInput(f"the sheets {_listed(names)} each hold a table; name one with the option sheet")
        lines = grids.collect(_lines(book, names[0]))
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Malformed(f"the workbook is damaged, and cannot be read ({str(error)[:100]})") from None
    for number, row in lines if uncalculated else ():
        for column in uncalculated.get(number, ()):
            row += [""] * (column + 1 - len(row))
            row[column] = Uncalculated() if row[column] == "" else row[column]
    return Grid(lines, None)


def write(header: list[str], rows: Iterable[list[Cell]], shaded: range) -> bytes:
    """The headings of the `shaded` columns, which are those to fill in, stand out."""
    from xlsxwriter import Workbook

    out = io.BytesIO()
    with Workbook(out, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("runs")
        styles = [book.add_format({"bold": True, "bottom": 1, "bg_color": it}) for it in ("#E7E6E6", "#FFF2CC")]
        sheet.freeze_panes(1, 1)
        for at, name in enumerate(header):
            sheet.set_column(at, at, min(max(len(name) + 3, 14 if at else 20), 40))
            sheet.write_string(0, at, _literal(name), styles[at in shaded])
        for number, row in enumerate(rows, 1):
            for at, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(number, at, _literal(cell))
                elif isinstance(cell, bool):
                    sheet.write_boolean(number, at, cell)
                elif cell is not None:
                    sheet.write_number(number, at, _Exact(cell))
    return out.getvalue()


class _Exact(float):
    """XlsxWriter formats numbers with 16 digits, and a float needs up to 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


def _literal(text: str) -> str:
    """XlsxWriter copies text of the form <r>...</r> into the file as markup."""
    return f"{text} " if text.endswith("</r>") else text


def _lines(book: calamine.CalamineWorkbook, name: str) -> Iterator[Line]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    for number, row in grids.filled(sheet.iter_rows(preserve_errors=True)):
        yield number, margin + [cell.value if type(cell) is calamine.CellError else cell for cell in row]


def _inspect(body: bytes) -> dict[int, list[int]]:
    """Refuse what would exhaust memory, and give for each row the columns whose formulas have no value.

    Calamine fills the whole rectangle around a sheet's cells, and copies a shared text into each cell that uses it.
    """
    uncalculated: dict[int, list[int]] = {}
    cells = longest_text = uses_of_text = 0
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise Malformed("this is a zip archive, but no xlsx workbook; save the table as xlsx or CSV")
        size = sum(part.file_size for part in archive.infolist())
        if size > (limit := min(UNPACKED_BYTES, max(_ALWAYS_FINE, _PACKING * len(body)))):
            raise TooLarge(f"the workbook unpacks to {size >> 20:,} MiB; for its size, the limit is {limit >> 20} MiB")
        for part in archive.infolist():
            xml = archive.read(part)
            if part.filename.lower().endswith("sharedstrings.xml"):
                longest_text = max(map(len, xml.split(b"si>")))
            elif b"sheetData" in xml:
                grids.check_cells(cells + xml.count(b"</c>"))
                width = max(map(_column, set(_COLUMN.findall(xml))), default=0) + 1
                height = max(map(int, set(_ROW.findall(xml))), default=0)
                grids.check_cells(cells := cells + width * height)
                uses_of_text += xml.count(b't="s"')
                for letters, number in _UNCALCULATED.findall(xml) if b"</f>" in xml else ():
                    uncalculated.setdefault(int(number), []).append(_column(letters))
    if longest_text * uses_of_text > 4 * UNPACKED_BYTES:
        raise TooLarge("the workbook has too much text; remove its longest notes, or save the table as CSV")
    return uncalculated


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, list(names)[:20]))
