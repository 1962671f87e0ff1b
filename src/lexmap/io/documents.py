"""Telling a document, which holds sentences among other things, from a sentence a line."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from lexmap.io.kinds import structure_of
from lexmap.io.lines import OLD_EXCEL, is_archive

_STRUCTURES = {"json": "JSON", "tmx": "TMX", "wmt": "WMT's XML", "sgml": "WMT's SGML", "xml": "XML"}
# What a line near the start looks like. The first that fits is taken.
_MARKS = {
    "XLIFF": r"(<[?!][^>]*>\s*)*<(\w+:)?xliff\b",
    "HTML": r"(?i)<(!doctype html|html[\s>])",
    "a gettext PO file": r'msgid "',
    "a file of subtitles": r"(\d+:)?\d\d:\d\d[,.]\d{3} --> ",
    "RTF": r"\{\\rtf1",
}
_ROOTS = re.compile(r"<(resources|TS|martif|tbx|plist|root|doc|seg|trans-unit|tu)[\s>]")
_OPENING = re.compile(r"<([\w:.-]+)[\s>]")
# These have nothing that a sentence could not have too.
_ENDINGS = {
    ".yaml": "YAML",
    ".yml": "YAML",
    ".properties": "a Java properties file",
    ".strings": "an Apple strings file",
    ".ftl": "a Fluent file",
    ".ini": "an INI file",
}
_LOOKED_AT = 200


def binary_document(start: bytes) -> str | None:
    """What a file is, by its first bytes, if it is no text."""
    if is_archive(start) or start.startswith(OLD_EXCEL):
        return "a spreadsheet, an office document or an archive"
    return "PDF" if start.startswith(b"%PDF-") else None


def text_document(lines: Sequence[str], name: str) -> str | None:
    """What these lines of the file `name` are, if they are not sentences."""
    filled = list(filter(None, map(str.strip, lines)))
    start, ending = filled[:_LOOKED_AT], PurePath(name).suffix.lower()
    if not start:
        return None
    markup = _is_markup(filled)
    for kind, mark in _MARKS.items():
        # Only in markup is a tag more than a part of a sentence.
        looked_at = start if markup or "<" not in mark else start[:1]
        if any(re.match(mark, line) for line in looked_at):
            return kind
    if (filled[0], filled[-1]) in (("[", "]"), ("{", "}")):
        return "JSON"
    if structure := structure_of(start):
        return _STRUCTURES[structure]
    if ending == ".csv" and all(re.search(r'[,;"]', line) for line in start):
        return "CSV"
    return "XML" if markup else _ENDINGS.get(ending)


def _is_markup(lines: Sequence[str]) -> bool:
    """A sentence may have tags, but no element of it goes from the first line to the last."""
    if lines[0].startswith("<?xml"):
        return True
    first = next((line for line in lines if not re.fullmatch(r"<!--.*-->", line)), "")
    if not (opening := _OPENING.match(f"{first} ")):
        return False
    closing = f"</{opening[1]}>"
    return lines[-1].endswith(closing) and (closing not in first or bool(_ROOTS.match(first)))
