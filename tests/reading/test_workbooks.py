import io
import zipfile

import openpyxl
import pytest
from saving import as_workbook

from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.workbook import read_sheet

SHEET = "xl/worksheets/sheet1.xml"
ODF = "urn:oasis:names:tc:opendocument:xmlns"


def rows(data):
    return [(number, cells) for number, cells in read_sheet(data, "book", Dialect()) if any(cells)]


def with_cells(**cells):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
        book.active[place].number_format = "0.0"
    book.save(data)
    return data.getvalue()


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsx(body, **more):
    with zipfile.ZipFile(io.BytesIO(as_workbook([["a"]]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[SHEET] = f"<worksheet><sheetData>{body}</sheetData></worksheet>"
    return zipped(parts | {f"xl/{name}.xml": text for name, text in more.items()})


def ods(*body):
    spaces = " ".join(f'xmlns:{each}="{ODF}:{each}:1.0"' for each in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="a">{"".join(body)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def ods_row(text, down=1, across=1):
    value = f' office:value-type="string"><text:p>{text}</text:p>' if text else ">"
    return (
        f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell '
        f'table:number-columns-repeated="{across}"{value}</table:table-cell></table:table-row>'
    )


def test_cells_keep_their_rows_and_columns():
    assert rows(with_cells(B2="a", C9000="b")) == [(2, ["", "a", ""]), (9000, ["", "", "b"])]


def test_cells_that_are_only_formatted_count_for_nothing():
    assert rows(with_cells(A1="a", XFD1048576=None)) == [(1, ["a"])]
    assert rows(ods(ods_row("a", 1, 2), ods_row("", 1048575, 16384))) == [(1, ["a", "a"])]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: with_cells(A1="a", Z1048576="b"), "row 1,048,576 and column 26; the limit is 5,"),
        (lambda: with_cells(XFD1="a", A1000="b"), "row 1,000 and column 16,384"),
        (lambda: xlsx(f'<row r="999999">{"<c><v>1</v></c>" * 9}</row>'), "999,999 and column 9"),
        (lambda: ods(ods_row("a", 1000000, 1000)), "row 1,000,000 and column 1,000"),
        (lambda: ods(ods_row("a", 1, 30), ods_row("", 999999), ods_row("b")), "row 1,000,001"),
        (lambda: ods(ods_row("a" * 2000, 1000000)), "its cells hold too much"),
        (lambda: ods(ods_row('a<text:s text:c="2000000000"/>')), "its cells hold too much"),
        (
            lambda: xlsx(
                '<row><c t="s"><v>0</v></c></row>' * 2000,
                sharedStrings=f"<sst><si><t>{'a' * 10**6}</t></si></sst>",
            ),
            "its cells hold too much",
        ),
        (lambda: xlsx(" " * 21 * 2**20), "it unpacks to 22,.* the limit for its size is 20,"),
        (lambda: xlsx("", styles='<!DOCTYPE a [<!ENTITY b "c">]><a/>'), "entities are not read"),
        (lambda: xlsx('<row r="x"/>'), "cannot read this workbook"),
        (lambda: zipped({"xl/workbook.bin": ""}), "save it as XLSX"),
    ],
)
def test_a_workbook_past_a_limit_is_refused_before_it_is_loaded(make, message):
    with pytest.raises(LexmapError, match=f"^book: .*{message}"):
        rows(make())
