"""Telling a glossary's format by its content, whatever the file is called."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import IO

from lexmap.errors import LexmapError
from lexmap.glossary import wiktionary
from lexmap.glossary.concepts import concept_entries
from lexmap.glossary.entries import Entry, Report
from lexmap.glossary.tables import table_entries
from lexmap.glossary.tbx import tbx_concepts
from lexmap.io import lines as text
from lexmap.io.delimited import SAMPLE, read_rows
from lexmap.io.dialect import Dialect
from lexmap.io.header import Sides
from lexmap.io.workbook import is_workbook, read_sheet

_XML = re.compile(r"<(\?xml|!--|!doctype|martif|tbx|tmx|html)", re.IGNORECASE)
_JSON = re.compile(r'\{\s*("|$)|\[\s*(\{|$)')


def read_entries(
    name: str, opener: text.Opener, sides: Sides, dialect: Dialect, report: Report
) -> Iterator[Entry]:
    """The file may be compressed, or be the only file in a zip archive, as IATE sends it."""
    with text.opened(name, opener) as file:
        start = text.start_of(file)
        if not start.startswith((text.ZIP, text.OLD_EXCEL)):
            if text.is_archive(start):
                raise LexmapError(f"{name}: this is a tar archive; take the glossary out of it")
            yield from _text_entries(file, name, sides, dialect, report)
        elif is_workbook(io.BytesIO(data := file.read())):
            yield from table_entries(read_sheet(data, name, dialect), name, sides, dialect, report)
        else:
            archive = zipfile.ZipFile(io.BytesIO(data))
            member = _only_member(archive, name)
            with text.opened(f"{name}:{member}", lambda: archive.open(member)) as inner:
                yield from _text_entries(inner, f"{name}:{member}", sides, dialect, report)


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    members = [file for file in files if not PurePosixPath(file).name.startswith(".")]
    if len(members) != 1:
        raise LexmapError(f"{name} holds {len(members)} files; take the glossary out of it")
    return members[0]


def _text_entries(
    file: IO[bytes], name: str, sides: Sides, dialect: Dialect, report: Report
) -> Iterator[Entry]:
    dialect = text.as_declared(file, name, dialect)
    lines = text.lines_or_faults(file, name, dialect)
    start = list(islice(lines, SAMPLE))
    sample = [line for line in start if isinstance(line, str)]
    lines = chain(start, lines)
    first = next((line.strip() for line in sample if line.strip()), "")
    if _XML.match(first):
        concepts = tbx_concepts(text.only_text(lines, name), name)
        return concept_entries(concepts, name, sides, dialect)
    if _JSON.match(first) or sum(line.startswith('{"') for line in sample[:4]) > 1:
        concepts = wiktionary.wiktextract_concepts(lines, name, report)
        return concept_entries(concepts, name, sides, dialect)
    if dialect.delimiter is None and wiktionary.is_dictionary(sample):
        backwards = wiktionary.is_reversed(sample, name, sides, dialect)
        return wiktionary.dictionary_entries(lines, name, backwards, report)
    _, rows = read_rows(lines, name, dialect, sentences=False)
    return table_entries(rows, name, sides, dialect, report)
