"""TBX, in the versions of 2008 (`martif`) and 2019 (`tbx`), both of which IATE has exported."""

from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import Element

from lexmap.glossary.concepts import Concept, is_deprecated
from lexmap.glossary.entries import clean
from lexmap.io.elements import language_of, local, read_elements

_STATUSES = {"administrativeStatus", "normativeAuthorization", "usageStatus", "status"}
_ENTRIES = ("termEntry", "conceptEntry")
_LANGUAGES, _GROUPS = ("langSet", "langSec"), ("tig", "ntig", "termSec")


def tbx_concepts(lines: Iterator[str], name: str) -> Iterator[Concept]:
    texts = ("\n".join(some) + "\n" for some in iter(lambda: list(islice(lines, 1000)), []))
    entries = read_elements(texts, name, "TBX", ("martif", "tbx"), _ENTRIES)
    for count, entry in enumerate(entries, 1):
        yield Concept(f"entry {entry.get('id', count)}", _terms(entry))


def _terms(entry: Element) -> list[tuple[str, str, bool]]:
    """A term's status comes after it, within its group."""
    terms: list[tuple[str, str, bool]] = []
    tag, group = "", False
    for element in entry.iter():
        kind = local(element.tag)
        if kind == "term":
            term = clean("".join(element.itertext()) if len(element) else element.text or "")
            if group := bool(term):
                terms.append((tag, term, False))
        elif kind in _GROUPS:
            group = False
        elif kind in _LANGUAGES:
            tag, group = language_of(element), False
        elif group and element.get("type", kind) in _STATUSES and is_deprecated(element.text or ""):
            terms[-1] = (tag, terms[-1][1], True)
    return terms
