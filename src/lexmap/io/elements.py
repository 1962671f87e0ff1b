"""The entries of an XML file of any size, one at a time."""

import functools
from collections.abc import Container, Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from lexmap.errors import LexmapError

MAX_ENTRY = 10_000_000  # Characters.
_MAX_DEPTH = 100  # Of the elements round an entry.
_BLOCK = 2**13  # Small, so that elements are gone before the garbage collector looks at them.


@functools.lru_cache(maxsize=1000)
def local(tag: str) -> str:
    """Without its namespace."""
    return tag.rpartition("}")[2]


def language_of(element: Element) -> str:
    return element.get("{http://www.w3.org/XML/1998/namespace}lang") or element.get("lang", "")


class _Root(TreeBuilder):
    name: str | None = None

    def start(self, tag: str, attrs: dict[str, str]) -> Element:
        self.name = self.name or local(tag)
        return super().start(tag, attrs)


def read_elements(
    texts: Iterable[str], name: str, kind: str, roots: Container[str], entries: Container[str]
) -> Iterator[Element]:
    """The elements named in `entries`, from the pieces of a file of this `kind`.

    No entity is expanded, and no other file is read. Entities can be declared only before the
    root. So defusedxml reads up to there, and refuses them before the standard library's far
    faster parser sees anything of them.
    """
    root, tree = _Root(), TreeBuilder()
    guard, parser = DefusedXMLParser(target=root), XMLParser(target=tree)
    document = tree.start("", {})  # Above the root, to reach the tree while it grows.
    line, held = 1, 0
    try:
        for block in _blocks(texts):
            if root.name is None:
                guard.feed(block)
                if root.name is not None and root.name not in roots:
                    raise LexmapError(f"{name}: this is XML, but <{root.name}> is not {kind}")
            parser.feed(block)
            finished = _take_finished(document, entries, f"{name}, line {line}")
            yield from _among(finished, entries)
            line, held = line + block.count("\n"), (0 if finished else held) + len(block)
            if held > MAX_ENTRY:
                raise LexmapError(
                    f"{name}, line {line}: this element is too long; "
                    f"the limit is {MAX_ENTRY:,} characters"
                )
        parser.close()
        yield from _among(document, entries)
    except DefusedXmlException:
        line = guard.parser.CurrentLineNumber
        raise LexmapError(f"{name}, line {line}: XML entities are not read; remove them") from None
    except ParseError as error:
        cause = ErrorString(error.code)
        raise LexmapError(f"{name}, line {error.position[0]}: broken XML ({cause})") from None


def _take_finished(parent: Element, entries: Container[str], where: str) -> list[Element]:
    """Only an element's last child can still be open. The others leave the tree."""
    finished: list[Element] = []
    for _ in range(_MAX_DEPTH):
        if not len(parent) or local(parent.tag) in entries:
            return finished
        finished += parent[:-1]
        del parent[:-1]
        parent = parent[0]
    raise LexmapError(f"{where}: elements are nested more than {_MAX_DEPTH} deep")


def _among(elements: Iterable[Element], entries: Container[str]) -> Iterator[Element]:
    for element in elements:
        if local(element.tag) in entries:
            yield element
        else:
            yield from (inner for inner in element.iter() if local(inner.tag) in entries)


def _blocks(texts: Iterable[str]) -> Iterator[str]:
    for i, text in enumerate(filter(None, texts)):
        if not i and text.lstrip().startswith("<?xml"):  # It must not follow an empty line.
            declaration, end, rest = text.partition("?>")
            text = declaration.lstrip() + end + "\n" * text.count("\n", 0, text.index("<")) + rest
        yield from (text[at : at + _BLOCK] for at in range(0, len(text), _BLOCK))
