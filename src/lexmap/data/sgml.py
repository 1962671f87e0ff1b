"""WMT's SGML test sets.

They are not XML: `&` and `<` stand bare in their text. So the segments are found by pattern, and
no declaration is read, which also means that no entity can bring in another file.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lexmap.errors import LexmapError

MAX_SGML = 100_000_000  # Characters; the file is held in memory.
_START = re.compile(r"\s*<(\?xml|!doctype|mteval|(src|ref|tst)set)\b", re.IGNORECASE)
_SET = re.compile(r"<(src|ref|tst)set\b", re.IGNORECASE)
_TAG = re.compile(r"<(/?(?:doc|seg)|refset)(\s[^<>]*)?>", re.IGNORECASE)
_VALUE = r"""\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"""
_ID = re.compile(rf"\b(?:doc)?id{_VALUE}", re.IGNORECASE)
_TRANSLATOR = re.compile(rf"\b(?:sys|ref)id{_VALUE}", re.IGNORECASE)
_ENTITY = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
# WMT21's terminology task marks terms so.
_TERM = re.compile(r"<term(\s[^<>]*)>([^<>]*)</term>")
_TARGETS = re.compile(rf"\btgt{_VALUE}")


class Place(NamedTuple):
    """`repeat` tells apart the segments that have no id."""

    document: str
    id: str
    repeat: int

    def __str__(self) -> str:
        return f"segment {self.id} of {self.document}"


def is_sgml(first_line: str) -> bool:
    return bool(_START.match(first_line))


def unescape(text: str) -> str:
    """Undo XML's five entities and numeric references, once. Any other `&` stays."""
    return _ENTITY.sub(lambda entity: html.unescape(entity.group()), text)


def without_terms(segment: str) -> str:
    """Without the tags round its terms."""
    return _TERM.sub(r"\2", segment)


def tagged_terms(segment: str) -> Iterator[tuple[str, list[str]]]:
    """The words of each term, and its translations."""
    return ((tag[2], _value(_TARGETS, tag, 1).split("|")) for tag in _TERM.finditer(segment))


def read_segments(name: str, lines: Iterable[str]) -> dict[Place, dict[str, str]]:
    """Each segment's texts, by the `refid` of their set or else the `sysid` of their document."""
    text = "\n".join(_limited(name, lines))

    def fault(tag: re.Match[str], cause: str) -> LexmapError:
        number = text.count("\n", 0, tag.start()) + 1
        return LexmapError(f"{name}, line {number}: {cause}")

    if not _SET.search(text):
        raise LexmapError(f"{name}: this is markup, but not a <srcset> or <refset> of WMT's SGML")
    segments: dict[Place, dict[str, str]] = {}
    seen: Counter[tuple[str, str, str]] = Counter()
    document, of_set, translator, opened = "", "", "", None
    for tag in _TAG.finditer(text):
        kind = tag[1].lower()
        if opened is None:
            if kind == "/seg":
                raise fault(tag, "this </seg> closes nothing")
            if kind == "refset":
                of_set = translator = _value(_TRANSLATOR, tag)
            if kind == "doc":
                document, translator = _value(_ID, tag), of_set or _value(_TRANSLATOR, tag)
            opened = tag if kind == "seg" else None
            continue
        if kind != "/seg":
            break
        number = _value(_ID, opened)
        place = Place(document, number, seen[translator, document, number])
        if place.id and place.repeat:
            raise fault(opened, f"{place} comes twice; give each reference a sysid of its own")
        seen[translator, document, number] += 1
        segments.setdefault(place, {})[translator] = unescape(text[opened.end() : tag.start()])
        opened = None
    if opened:
        raise fault(opened, "this <seg> is not closed")
    return segments


def _limited(name: str, lines: Iterable[str]) -> Iterator[str]:
    size = 0
    for number, line in enumerate(lines, 1):
        if (size := size + len(line) + 1) > MAX_SGML:
            raise LexmapError(
                f"{name}, line {number}: the limit for SGML is {MAX_SGML:,} characters"
            )
        yield line


def _value(attribute: re.Pattern[str], tag: re.Match[str], group: int = 2) -> str:
    found = attribute.search(tag[group] or "")
    return "".join(found.groups("")) if found else ""
