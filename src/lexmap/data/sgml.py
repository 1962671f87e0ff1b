"""WMT's SGML test sets.

They are not XML: `&` and `<` stand bare in their text. So the segments are found by pattern, and
no declaration is read, which also means that no entity can bring in another file.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lexmap.errors import LexmapError

_START = re.compile(r"\s*<(\?xml|!doctype|mteval|(src|ref|tst)set)\b", re.IGNORECASE)
_SET = re.compile(r"<(src|ref|tst)set\b", re.IGNORECASE)
_TAG = re.compile(r"<(/?(?:doc|seg))(\s[^<>]*)?>", re.IGNORECASE)
_ID = re.compile(r"""\b(?:doc)?id\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_ENTITY = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


class Segment(NamedTuple):
    document: str
    id: str
    text: str


def is_sgml(first_line: str) -> bool:
    return bool(_START.match(first_line))


def unescape(text: str) -> str:
    """Undo XML's five entities and numeric references, once. Any other `&` stays."""
    return _ENTITY.sub(lambda entity: html.unescape(entity.group()), text)


def read_segments(name: str, lines: Iterable[str]) -> Iterator[Segment]:
    text = "\n".join(lines)

    def fault(tag: re.Match[str], cause: str) -> LexmapError:
        number = text.count("\n", 0, tag.start()) + 1
        return LexmapError(f"{name}, line {number}: {cause}")

    if not _SET.search(text):
        raise LexmapError(f"{name}: this is markup, but not a <srcset> or <refset> of WMT's SGML")
    document, opened, seen = "", None, set()
    for tag in _TAG.finditer(text):
        kind = tag[1].lower()
        if opened is None and kind == "/seg":
            raise fault(tag, "this </seg> closes nothing")
        if opened is None:
            document = _id_of(tag) if kind == "doc" else document
            opened = tag if kind == "seg" else None
            continue
        if kind != "/seg":
            break
        segment = Segment(document, _id_of(opened), unescape(text[opened.end() : tag.start()]))
        if segment.id and segment[:2] in seen:
            cause = f"segment {segment.id} of {document} comes twice; keep one reference"
            raise fault(opened, cause)
        seen.add(segment[:2])
        yield segment
        opened = None
    if opened:
        raise fault(opened, "this <seg> is not closed")


def _id_of(tag: re.Match[str]) -> str:
    found = _ID.search(tag[2] or "")
    return "".join(found.groups("")) if found else ""
