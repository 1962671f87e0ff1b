"""TBX, in the versions of 2008 (`martif`) and 2019 (`tbx`), and glossaries in TMX."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lexmap.glossary.concepts import Concept
from lexmap.glossary.entries import Reading, clean
from lexmap.glossary.marks import field_named, flags
from lexmap.glossary.statuses import FORBIDDEN, UNMARKED, Marks
from lexmap.io.elements import language_of, local, read_elements
from lexmap.text.tmx import segment_text

_ROOTS, _ENTRIES = ("martif", "tbx", "TBX", "tmx"), ("termEntry", "conceptEntry", "tu")
_LANGUAGES, _GROUPS = ("langSet", "langSec"), ("tig", "ntig", "termSec", "term")
_PLAIN = {"termEntry", "conceptEntry", "tig", "ntig", "termGrp", "termSec"}
_OF_PHRASE = ("exactMatch", "forbidden")
# In Weblate, these on the source of a plain pair are about its translation.
_ON_THE_PAIR = {
    "forbidden": FORBIDDEN,
    "obsolete": Marks(doubt="its source is obsolete, which Weblate takes for a ban of the target"),
}


def xml_concepts(texts: Iterator[str], reading: Reading) -> Iterator[Concept]:
    reading.shape = "TBX"
    entries = read_elements(texts, reading.name, "TBX or TMX", _ROOTS, _ENTRIES)
    for count, entry in enumerate(entries, 1):
        if local(entry.tag) == "tu":
            reading.shape = "TMX"
            yield Concept(f"unit {entry.get('tuid', count)}", _segments(entry))
        else:
            yield Concept(f"entry {entry.get('id', count)}", _plain(entry) or _terms(entry))


def _segments(unit: Element) -> list[tuple[str, str, Marks]]:
    variants, shared = _parts(unit, ("tuv",), UNMARKED)
    terms = ((each, clean(segment_text(each))) for each in variants)
    return [(language_of(each), term, shared.plus(_marks(each))) for each, term in terms if term]


def _plain(entry: Element) -> list[tuple[str, str, Marks]]:
    """`_terms` of an entry that has nothing else, at twice the speed. Of any other, nothing."""
    terms, tag = [], None
    for each in entry.iter():
        name = local(each.tag)
        if each.get("weblate-flags"):
            return []
        if name == "term" and each.text and tag is not None and (term := clean(each.text)):
            terms.append((tag, term, UNMARKED))
        elif name in _LANGUAGES:
            tag = language_of(each)
        elif name not in _PLAIN:
            return []
    return terms


def _terms(entry: Element) -> list[tuple[str, str, Marks]]:
    """A mark holds for the term, the language or the concept within which it stands."""
    terms = []
    languages, of_concept = _parts(entry, _LANGUAGES, UNMARKED)
    for language in languages:
        groups, of_language = _parts(language, _GROUPS, of_concept)
        for group in groups:
            marks = of_language
            if len(group) != 1 or group.attrib or local(group[0].tag) != "term":
                marks = marks.plus(_marks(group))
            terms += [(language_of(language), term, marks) for term in _texts(group)]
    if len(terms) == 2 and terms[0][2].forbidden and terms[1][2] is UNMARKED:
        first, second = (_statuses(each) for each in (languages[0], languages[-1]))
        if first and not second:
            terms[1] = (*terms[1][:2], _ON_THE_PAIR.get(first[0], UNMARKED))
    return terms


def _parts(parent: Element, names: tuple[str, ...], marks: Marks) -> tuple[list[Element], Marks]:
    """The children with these names, and the marks that stand beside them."""
    parts = []
    if said := parent.get("weblate-flags"):
        marks = marks.plus(flags(said))
    for child in parent:
        if local(child.tag) in names:
            parts.append(child)
        else:
            marks = marks.plus(_marks(child))
    return parts, marks


def _marks(parent: Element) -> Marks:
    marks = flags(parent.get("weblate-flags", ""))
    for each in parent.iter():
        if each.text and (field := field_named(each.get("type") or local(each.tag))):
            said = field(each.text)
            # Unlike a column, a field named `forbidden` lists no other terms.
            marks = marks.plus(Marks(doubt=f"{said.bans[0]!r} may be a ban") if said.bans else said)
    return marks


def _statuses(language: Element) -> list[str]:
    notes = (each for each in language.iter() if each.get("type") == "administrativeStatus")
    return [(each.text or "").strip().lower() for each in notes]


def _texts(group: Element) -> Iterator[str]:
    texts = [
        clean("".join(each.itertext()) if len(each) else each.text or "")
        for each in group.iter()
        if local(each.tag) == "term"
    ]
    if "|" in "".join(texts) and any(each.get("type") in _OF_PHRASE for each in group):
        texts = [text.replace("|", "") for text in texts]  # It marks the end of the stem.
    return filter(None, texts)
