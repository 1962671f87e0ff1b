"""Writing tables in the ways that people save them."""

import csv
import gzip
import io
import unicodedata

import openpyxl


def as_text(rows, delimiter=",", ending="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(rows)
    return text.getvalue()


def as_workbook(*sheets, **named):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in [*((None, rows) for rows in sheets), *named.items()]:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def each_cell(change, rows):
    return [[change(cell) for cell in row] for row in rows]


def titled(rows):
    return [["Our texts, as of May"], [], rows[0], [""] * len(rows[0]), *rows[1:], []]


def renamed(source, target):
    return lambda rows: as_text([[source, target, *rows[0][2:]], *rows[1:]]).encode()


# Each takes rows under a header that starts with English and German, and gives a file's bytes.
WAYS = {
    "commas": lambda rows: as_text(rows).encode(),
    "tabs": lambda rows: as_text(rows, "\t").encode(),
    "German Excel": lambda rows: as_text(rows, ";", "\r\n").encode("cp1252"),
    "Excel's UTF-8": lambda rows: as_text(rows, ",", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode": lambda rows: as_text(rows, "\t", "\r\n").encode("utf-16"),
    "old Mac": lambda rows: as_text(rows, ",", "\r").encode(),
    "sep line": lambda rows: ("sep=;\n" + as_text(rows, ";")).encode(),
    "all quoted": lambda rows: as_text(rows, ";", quoting=csv.QUOTE_ALL).encode(),
    "gzipped": lambda rows: gzip.compress(as_text(rows).encode()),
    "title and empty rows": lambda rows: as_text(titled(rows), ";").encode(),
    "padded": lambda rows: as_text(each_cell(" {} ".format, rows)).encode(),
    "no-break spaces": lambda rows: as_text(rows).replace(" ", "\u00a0").encode(),
    "decomposed": lambda rows: unicodedata.normalize("NFD", as_text(rows)).encode(),
    "columns reversed": lambda rows: as_text([row[::-1] for row in rows]).encode(),
    "extra columns": lambda rows: as_text(
        [["ID", "Source", *rows[0]], *([i, "a book", *row] for i, row in enumerate(rows[1:]))]
    ).encode(),
    "two files joined": lambda rows: as_text([*rows[:2], rows[0], *rows[2:]]).encode(),
    "roles": renamed("SOURCE", "Target text"),
    "codes": renamed("en-US", "DE_de"),
    "German names": renamed("Englisch (UK)", "deutsch"),
    "XLSX": as_workbook,
    "XLSX with a title and notes": lambda rows: as_workbook([["Read me"]], titled(rows)),
}


def zero_second_half(path):
    """As a copy that was cut short in a file of the full size."""
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
