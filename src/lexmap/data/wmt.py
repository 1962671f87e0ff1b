"""WMT's test sets in XML, as they have been since 2021."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from lexmap.data.settings import File
from lexmap.data.texts import xml_texts
from lexmap.data.translators import Translators
from lexmap.errors import LexmapError
from lexmap.io.elements import language_of, local, read_elements
from lexmap.io.languages import fits


def read_wmt(
    file: File, wanted: Sequence[str] | None, languages: tuple[str, str] | None
) -> Iterator[list[str]]:
    """Each source, followed by its references.

    As in sacreBLEU, test suites are left out, and so are segments that have no reference.
    """
    translators, found = Translators(wanted), False
    directions: dict[str, None] = {}
    for name, pieces in xml_texts(file):
        for document in read_elements(pieces, name, "WMT's XML", ["dataset"], ["doc"]):
            if "testsuite" in document.attrib:
                continue
            where = f"{name}, document {document.get('id', 'without an id')}"
            sources, references = (_named(document, tag) for tag in ("src", "ref"))
            if len(sources) != 1:
                raise LexmapError(f"{where}: expected one <src>, found {len(sources)}")
            for each in references:
                direction = language_of(sources[0]), language_of(each)
                directions["-".join(direction)] = None
            references = [each for each in references if _runs(sources[0], each, languages)]
            for source, texts in _segments(sources[0], references, where):
                if targets := translators.pick(texts):
                    found = True
                    yield [source, *targets]
    if not directions:
        raise LexmapError(f"{file} has no references; take the file that has <ref> elements")
    if not found and languages and "-".join(languages) not in directions:
        raise LexmapError(f"{file} holds {', '.join(directions)}, not {'-'.join(languages)}")
    translators.check(str(file))


def _named(parent: Element, tag: str) -> list[Element]:
    return [each for each in parent.iter() if local(each.tag) == tag]


def _runs(source: Element, reference: Element, languages: tuple[str, str] | None) -> bool:
    """Whether the two are in these languages, as far as either says."""
    tags = language_of(source), language_of(reference)
    return all(not tag or fits(tag, each) for tag, each in zip(tags, languages or (), strict=False))


def _segments(
    source: Element, references: Sequence[Element], where: str
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each source, with its references by translator. They are matched by their ids."""
    sources = _by_id(source, where)
    texts: dict[str, dict[str, str]] = {key: {} for key in sources}
    for number, reference in enumerate(references, 1):
        translator = reference.get("translator", str(number))
        for key, text in _by_id(reference, where).items():
            if key not in sources:
                raise LexmapError(f"{where}: {translator} has a segment {key}, but the source none")
            if translator in texts[key]:
                raise LexmapError(f"{where}: {translator} has translated segment {key} twice")
            texts[key][translator] = text
    return zip(sources.values(), texts.values(), strict=True)


def _by_id(version: Element, where: str) -> dict[str, str]:
    texts = {}
    for number, segment in enumerate(_named(version, "seg"), 1):
        if (key := segment.get("id", str(number))) in texts:
            raise LexmapError(f"{where}: segment {key} comes twice in one <{local(version.tag)}>")
        texts[key] = "".join(segment.itertext())
    return texts
