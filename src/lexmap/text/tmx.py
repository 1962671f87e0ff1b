"""The text of a segment in TMX."""

from xml.etree.ElementTree import Element

import regex

from lexmap.io.elements import local
from lexmap.text.words import WORD_CHARACTER

# These hold the original document's own markup. A pair of them goes round text, and may do so
# within a word; one that stands alone is a line break, a picture or a variable.
_PAIRED, _ALONE = ("bpt", "ept", "it"), ("ph", "ut")
_GAP = "\0"  # No XML holds it.
_BETWEEN_WORDS = regex.compile(rf"(?V1)(?<={WORD_CHARACTER}|[.,;:!?]){_GAP}+(?={WORD_CHARACTER})")


def segment_text(variant: Element) -> str:
    segment = next((each for each in variant if local(each.tag) == "seg"), None)
    if segment is None or not len(segment):
        return "" if segment is None else segment.text or ""
    for inner in segment.iter():
        if (kind := local(inner.tag)) in _PAIRED + _ALONE:
            del inner[:]
            inner.text = _GAP if kind in _ALONE else ""
    return _BETWEEN_WORDS.sub(" ", "".join(segment.itertext())).replace(_GAP, "")
