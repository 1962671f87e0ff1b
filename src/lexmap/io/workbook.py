"""The rows of a spreadsheet: XLSX, XLS or ODS."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.extent import MAX_BYTES, Extent, check_archive
from lexmap.io.header import has_header
from lexmap.io.languages import folded
from lexmap.io.lines import OLD_EXCEL, ZIP

_BINARY = "xl/workbook.bin"
_PARTS = {"xl/workbook.xml", _BINARY, "content.xml"}
_XLS_CELL = 14  # The bytes of a cell that holds text.


def is_workbook(file: IO[bytes]) -> bool:
    """Whether a zip file, or a file of the old Office, is a spreadsheet. It stays unread."""
    try:
        if file.read(len(OLD_EXCEL)) == OLD_EXCEL:
            return True
        with zipfile.ZipFile(file) as archive:
            return not _PARTS.isdisjoint(archive.namelist())
    finally:
        file.seek(0)


def read_whole(file: IO[bytes], name: str) -> bytes:
    data = io.BytesIO()
    while chunk := file.read(2**20):
        if data.write(chunk) and data.tell() > MAX_BYTES:
            raise LexmapError(f"{name}: this file is too large; the limit is {MAX_BYTES:,} bytes")
    return data.getvalue()


def read_sheet(data: bytes, name: str, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. Of several sheets, the only one with a header is taken."""
    filled = [sheet for sheet in _sheets(data, name, dialect) if sheet.start is not None]
    if not filled:
        return iter([])
    tables = filled
    if len(filled) > 1:
        tables = [sheet for sheet in filled if has_header(islice(_rows(sheet), 100))]
        tables = tables or [sheet for sheet in filled if sheet.width > 1]
    if len(tables) != 1:
        titles = ", ".join(repr(sheet.name) for sheet in filled)
        raise LexmapError(
            f"{name} has the sheets {titles}; name one with {dialect.option('sheet')}"
        )
    dialect.note("sheet", tables[0].name)
    return _rows(tables[0])


def _sheets(data: bytes, name: str, dialect: Dialect) -> list[CalamineSheet]:
    with _reading(name):
        if data.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if _BINARY in archive.namelist():
                    raise LexmapError("XLSB is not read; save it as XLSX")
                check_archive(archive, len(data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = _titles(book, name, dialect)
    with _reading(name):
        sheets = [book.get_sheet_by_name(title) for title in titles]
        if data.startswith(OLD_EXCEL):  # The format's own limits make it safe to load first.
            extent = Extent()
            for bottom, right in filter(None, (sheet.end for sheet in sheets)):
                extent.rows, extent.columns = bottom + 1, right + 1
                extent.filled += len(data) // _XLS_CELL
                extent.end_sheet()
    return sheets


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except LexmapError as error:
        raise LexmapError(f"{name}: {error}") from None
    except (CalamineError, ExpatError, ValueError, LookupError) as error:
        raise LexmapError(f"{name}: cannot read this workbook ({error})") from None


def _titles(book: CalamineWorkbook, name: str, dialect: Dialect) -> list[str]:
    titles = book.sheet_names
    if dialect.sheet is None:
        return [
            each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible
        ]
    named = [title for title in titles if folded(title) == folded(str(dialect.sheet))]
    numbered = [title for i, title in enumerate(titles, 1) if str(i) == str(dialect.sheet)]
    if not named + numbered:
        raise LexmapError(
            f"{name} has no sheet {dialect.sheet!r}; it has {', '.join(map(repr, titles))}"
        )
    return (named + numbered)[:1]


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """A cell that is merged down over several rows belongs to each of them."""
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        starting.setdefault(top, []).append((column, bottom))
    merged: dict[int, tuple[int, str]] = {}
    margin = [""] * (sheet.start or (0, 0))[1]
    for i, values in enumerate(sheet.iter_rows()):
        row = margin + [cell if isinstance(cell, str) else _shown(cell) for cell in values]
        if merged:
            merged = {column: held for column, held in merged.items() if held[0] >= i}
            for column, (_, text) in merged.items():
                row[column] = text
        for column, bottom in starting.get(i, ()):
            if column < len(row):
                merged[column] = bottom, row[column]
        yield i + 1, row


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return value.isoformat() if isinstance(value, datetime.date) else str(value)
