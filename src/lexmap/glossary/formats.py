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
from lexmap.glossary.entries import Entry, Reading
from lexmap.glossary.tables import table_entries
from lexmap.glossary.tbx import xml_concepts
from lexmap.io import lines as text
from lexmap.io.delimited import SAMPLE, read_rows
from lexmap.io.workbook import is_workbook, read_sheet, read_whole

# In any encoding, once the zero bytes of UTF-16 are gone.
_XML = re.compile(rb"[\x80-\xff\s]*<(\?xml|!--|!doctype|martif|tbx|tmx|html|xliff)", re.IGNORECASE)
_JSON = re.compile(r'\{\s*("|$)|\[\s*(\{|$)')


def read_entries(opener: text.Opener, reading: Reading) -> Iterator[Entry]:
    """The file may be compressed, or be the only file in a zip archive, as IATE sends it."""
    name = reading.name
    with text.opened(name, opener) as file:
        start = text.start_of(file)
        if not start.startswith((text.ZIP, text.OLD_EXCEL)):
            if text.is_archive(start):
                raise LexmapError(f"{name}: this is a tar archive; take the glossary out of it")
            yield from _text_entries(file, reading)
        elif is_workbook(io.BytesIO(data := read_whole(file, name))):
            yield from table_entries(read_sheet(data, name, reading.dialect), None, reading)
        else:
            archive = zipfile.ZipFile(io.BytesIO(data))
            member = _only_member(archive, name)
            reading.name = f"{name}:{member}"
            with text.opened(reading.name, lambda: archive.open(member)) as inner:
                yield from _text_entries(inner, reading)


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    members = [file for file in files if not PurePosixPath(file).name.startswith(".")]
    if len(members) != 1:
        raise LexmapError(f"{name} holds {len(members)} files; take the glossary out of it")
    return members[0]


def _text_entries(file: IO[bytes], reading: Reading) -> Iterator[Entry]:
    name, dialect = reading.name, text.as_declared(file, reading.name, reading.dialect)
    if _XML.match(text.start_of(file).replace(b"\0", b"")):
        return concept_entries(
            xml_concepts(text.text_pieces(file, name, dialect), reading), reading
        )
    lines = text.lines_or_faults(file, name, dialect, text.MAX_LINE)
    start = list(islice(lines, SAMPLE))
    sample = [line for line in start if isinstance(line, str)]
    lines = chain(start, lines)
    first = next((line.strip() for line in sample if line.strip()), "")
    if _JSON.match(first) or sum(line.startswith('{"') for line in sample[:4]) > 1:
        reading.shape = "Wiktextract"
        return concept_entries(wiktionary.wiktextract_concepts(lines, reading), reading)
    if is_dsl := wiktionary.is_dsl(first):
        lines, sample = (
            wiktionary.from_dsl(lines, name),
            list(map(str, wiktionary.from_dsl(sample, name))),
        )
    if is_dsl or (dialect.delimiter is None and wiktionary.is_dictionary(sample)):
        reading.shape = "Wiktionary dictionary"
        backwards = wiktionary.is_reversed(sample, name, reading.sides, dialect)
        return wiktionary.dictionary_entries(lines, backwards, reading)
    if any(line.startswith('msgid "') for line in sample):
        raise LexmapError(f"{name}: this is a gettext catalogue; export it as CSV or TBX")
    delimiter, rows = read_rows(lines, name, dialect, sentences=False)
    return table_entries(rows, delimiter, reading)
