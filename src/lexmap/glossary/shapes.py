"""The tables that terminology tools export, told by their headings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lexmap.glossary.marks import Field, name_of
from lexmap.io.header import Header

Fields = list[tuple[int, Field]]  # Columns of marks, from left to right.
Columns = dict[int, Fields]  # Those of terms, each with those of its own marks.
NO_COLUMN = -1


def alternatives(cell: str) -> list[str]:
    return [term for part in cell.split("|") if (term := part.strip())] or [cell] * bool(cell)


def _without_stem_mark(cell: str) -> list[str]:
    return [term] if (term := cell.replace("|", "")) else []


def _unescaped(cell: str) -> list[str]:
    """Weblate puts what Excel would take for a formula in apostrophes."""
    escaped = re.fullmatch(r"'([-=+@\\%].*)'", cell)
    return [escaped[1].replace("\\|", "|")] if escaped else alternatives(cell)


class Shape(NamedTuple):
    """A header has this shape if each of the patterns in `headings` fits one of its cells.

    `terms` gives a cell's terms. Rows with the same cell under `concept` are one concept.
    The cell under `name` stands in for a missing source. Those under `unread` are no marks.
    """

    title: str
    headings: Sequence[str] = ()
    terms: Callable[[str], list[str]] = alternatives
    concept: str | None = None
    name: str | None = None
    unread: Sequence[str] = ()


IATE = Shape("IATE", ["e id", "l code", "t term"])
PHRASE = Shape("Phrase TMS", ["cid"], _without_stem_mark, concept="cid", unread=["usage"])
_KNOWN = [
    IATE,
    PHRASE,
    Shape("Phrase Strings or Lokalise", ["term", "translatable|case ?sensitive"], name="term"),
    Shape("Crowdin", [r"term [a-z]{2,3}( \w+)?", r"(description|status) [a-z]{2,3}( \w+)?"]),
    Shape("TICO-19", ["source ?lang", "target ?lang", "source ?string", "target ?string"]),
    Shape("Weblate", ["source", "target", "fuzzy|(translator|developer) comments"], _unescaped),
]
HEADED, HEADLESS = Shape("table with a header"), Shape("table without a header")
DEEPL = Shape("DeepL")  # No header, and two cells of each row name its languages.


def shape_of(header: Sequence[str]) -> Shape:
    names = list(map(name_of, header))
    for shape in _KNOWN:
        if all(any(re.fullmatch(each, name) for name in names) for each in shape.headings):
            return shape
    return HEADED


@dataclass
class Layout:
    """Columns count from 0. `marks` are those of the whole row."""

    shape: Shape
    header: Header | None
    sources: Columns
    targets: Columns
    marks: Fields
    languages: Sequence[int | None] = (None, None)
    named: dict[str, int] = field(default_factory=dict)  # The shape's `concept` and `name`.
