"""Term bases, which list a concept's terms in many languages."""

import functools
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from lexmap.errors import LexmapError
from lexmap.glossary.entries import Entry
from lexmap.io.dialect import Dialect
from lexmap.io.header import Sides
from lexmap.io.languages import fits, is_known, language

_DEPRECATED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")
_SHOWN = 12


class Concept(NamedTuple):
    """`terms` are (language tag, normalised term, whether it is deprecated).

    With `headword`, the others are translations of the first term, and not of each other.
    """

    place: int | str
    terms: list[tuple[str, str, bool]]
    headword: bool = False


def is_deprecated(status: str) -> bool:
    return status.replace(" ", "").strip().lower().startswith(_DEPRECATED)


def concept_entries(
    concepts: Iterator[Concept], name: str, sides: Sides, dialect: Dialect
) -> Iterator[Entry]:
    """Each source term with each target term. A deprecated target is forbidden."""
    advice = f"name the two with {dialect.option('columns')}"
    pair = sides.pair if sides.pair and is_known(sides.pair) else (None, None)
    wanted = [str(given) if given else side for given, side in zip(sides[:2], pair, strict=True)]
    tags: dict[str, None] = {}
    if not all(wanted):
        read = []
        for concept in concepts:
            read.append(concept)
            tags.update(dict.fromkeys(language(tag) for tag, _, _ in concept.terms))
            if len(tags) > 2:
                raise LexmapError(f"{name} has the languages {_listed(tags)}; {advice}")
        concepts = chain(read, concepts)
        others = [tag for tag in tags if tag not in [language(w) for w in wanted if w]]
        if tags and not any(wanted) and not read[0].headword:
            raise LexmapError(f"{name} has the languages {_listed(tags)}; {advice}")
        wanted = [each or (others.pop(0) if others else "") for each in wanted]

    @functools.cache
    def side_of(tag: str) -> int | None:
        tags[language(tag)] = None
        return next((side for side in (0, 1) if fits(tag, wanted[side] or "")), None)

    found = False
    for place, terms, headword in concepts:
        both: tuple[list[tuple[str, bool]], ...] = ([], [])
        for tag, term, deprecated in terms:
            if (side := side_of(tag)) is not None:
                both[side].append((term, deprecated))
        if not headword or side_of(terms[0][0]) is not None:
            for source, _ in both[0]:
                for target, deprecated in both[1]:
                    found = True
                    yield Entry(source, target, "forbidden" if deprecated else "required", place)
    if tags and not found:
        raise LexmapError(
            f"{name} has no entry from {wanted[0] or 'one language'} to {wanted[1] or 'another'}; "
            f"its languages are {_listed(tags)}; {advice}"
        )


def _listed(tags: Iterable[str]) -> str:
    names = sorted(tags)
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
