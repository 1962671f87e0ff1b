"""The rows of a spreadsheet: XLSX, XLS or ODS."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.header import has_header
from lexmap.io.languages import folded
from lexmap.io.lines import OLD_EXCEL

_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def is_workbook(file: IO[bytes]) -> bool:
    """Whether a zip file, or a file of the old Office, is a spreadsheet. It stays unread."""
    try:
        if file.read(len(OLD_EXCEL)) == OLD_EXCEL:
            return True
        with zipfile.ZipFile(file) as archive:
            return not _PARTS.isdisjoint(archive.namelist())
    finally:
        file.seek(0)


def read_sheet(data: bytes, name: str, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. Of several sheets, the only one with a header is taken."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(title) for title in _titles(book, name, dialect)]
    except CalamineError as error:
        raise LexmapError(f"{name}: cannot read this workbook ({error})") from None
    filled = [sheet for sheet in sheets if sheet.start is not None]
    if len(filled) < 2:
        return _rows(filled[0]) if filled else iter([])
    tables = [sheet for sheet in filled if has_header(islice(_rows(sheet), 100))]
    tables = tables or [sheet for sheet in filled if sheet.width > 1]
    if len(tables) != 1:
        titles = ", ".join(repr(sheet.name) for sheet in filled)
        raise LexmapError(
            f"{name} has the sheets {titles}; name one with {dialect.option('sheet')}"
        )
    return _rows(tables[0])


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
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged down over several rows belongs to each of them.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row):
                row[column] = rows[top][column]
    for number, row in enumerate(rows, 1):
        yield number, [cell if isinstance(cell, str) else _shown(cell) for cell in row]


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return value.isoformat() if isinstance(value, datetime.date) else str(value)
