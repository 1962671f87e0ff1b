"""TBX, in the versions of 2008 (`martif`) and 2019 (`tbx`), both of which IATE has exported."""

import functools
from collections.abc import Iterator
from itertools import islice
from typing import cast
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLPullParser
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from lexmap.errors import LexmapError
from lexmap.glossary.concepts import Concept, is_deprecated
from lexmap.glossary.entries import clean

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_STATUSES = {"administrativeStatus", "normativeAuthorization", "usageStatus", "status"}
_ENTRIES = ("termEntry", "conceptEntry")
_LANGUAGES, _GROUPS = ("langSet", "langSec"), ("tig", "ntig", "termSec")
_BLOCK = 2**13  # Small, so that elements are gone before the garbage collector looks at them.


class _Root(TreeBuilder):
    name: str | None = None

    def start(self, tag: str, attrs: dict[str, str]) -> Element:
        self.name = self.name or _local(tag)
        return super().start(tag, attrs)


@functools.lru_cache(maxsize=1000)
def _local(tag: str) -> str:
    return tag.rpartition("}")[2]


def tbx_concepts(lines: Iterator[str], name: str) -> Iterator[Concept]:
    """No entity is expanded, and no other file is read.

    Entities can be declared only before the root. So defusedxml reads up to there, and refuses
    them before the standard library's far faster parser sees anything of them.
    """
    root = _Root()
    guard = DefusedXMLParser(target=root)
    parser: XMLPullParser[Element] = XMLPullParser(["end"])
    count = 0
    try:
        for block in _blocks(lines):
            if root.name is None:
                guard.feed(block)
                if root.name not in (None, "martif", "tbx"):
                    raise LexmapError(f"{name}: this is XML, but <{root.name}> is not TBX")
            parser.feed(block)
            for _, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                if element.tag.endswith(_ENTRIES):
                    count += 1
                    yield Concept(f"entry {element.get('id', count)}", _terms(element))
                    element.clear()
        parser.close()
    except DefusedXmlException:
        line = guard.parser.CurrentLineNumber
        raise LexmapError(f"{name}, line {line}: XML entities are not read; remove them") from None
    except ParseError as error:
        cause = ErrorString(error.code)
        raise LexmapError(f"{name}, line {error.position[0]}: broken XML ({cause})") from None


def _blocks(lines: Iterator[str]) -> Iterator[str]:
    first = True
    while some := list(islice(lines, 1000)):
        text = "\n".join(some) + "\n"
        if first and text.lstrip().startswith("<?xml"):  # It must not follow an empty line.
            declaration, end, rest = text.partition("?>")
            text = declaration.lstrip() + end + "\n" * text.count("\n", 0, text.index("<")) + rest
        first = False
        # A whole term base may be one line.
        yield from (text[i : i + _BLOCK] for i in range(0, len(text), _BLOCK))


def _terms(entry: Element) -> list[tuple[str, str, bool]]:
    """A term's status comes after it, within its group."""
    terms: list[tuple[str, str, bool]] = []
    tag, group = "", False
    for element in entry.iter():
        kind = _local(element.tag)
        if kind == "term":
            term = clean("".join(element.itertext()) if len(element) else element.text or "")
            if group := bool(term):
                terms.append((tag, term, False))
        elif kind in _GROUPS:
            group = False
        elif kind in _LANGUAGES:
            tag, group = element.get(_LANGUAGE) or element.get("lang", ""), False
        elif group and element.get("type", kind) in _STATUSES and is_deprecated(element.text or ""):
            terms[-1] = (tag, terms[-1][1], True)
    return terms
