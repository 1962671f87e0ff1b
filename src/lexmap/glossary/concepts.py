"""Term bases, which list a concept's terms in many languages."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lexmap.constraints.terms import Stem
from lexmap.errors import LexmapError
from lexmap.glossary.entries import Entry, Reading
from lexmap.glossary.statuses import Marks
from lexmap.io.languages import fits, language

MAX_SYNONYMS = 100  # On the side that has fewer, since each source goes with each target.
_SHOWN = 12

Term = tuple[str, Marks]


class Concept(NamedTuple):
    """`terms` are (language tag, normalised term, its marks).

    With `headword`, the others are translations of the first term, and not of each other.
    """

    place: int | str
    terms: list[tuple[str, str, Marks]]
    headword: bool = False


def paired(
    sources: Sequence[Term], targets: Sequence[Term], place: int | str, reading: Reading
) -> Iterator[Entry]:
    """Each source with each target, or with itself if it is to be kept.

    A source that is itself banned is still translated, but never kept.
    """
    if len(sources) > MAX_SYNONYMS < len(targets):
        cause = f"{len(sources):,} sources and {len(targets):,} targets"
        return reading.fault(place, f"{cause}; the limit is {MAX_SYNONYMS} on one of the sides")
    all_kept, banned = False, set()
    for target, marks in targets:
        all_kept |= marks.kept and not marks.forbidden
        if marks.forbidden:
            banned.add(target)
        elif marks.doubt:
            reading.fault(place, marks.doubt)
    for source, own in sources:
        kept = (own.kept or all_kept) and not (own.forbidden or own.doubt or source in banned)
        if kept and source:
            yield Entry(source, source, "kept", place)
        for target, marks in targets:
            term = Stem(target) if marks.stem else target
            if marks.forbidden:
                yield Entry(source, term, "forbidden", place)
            elif source and not kept and not marks.doubt:
                yield Entry(source, term, "required", place)


def lone_entries(
    sources: Sequence[Term], targets: Sequence[Term], place: int | str, reading: Reading
) -> list[Entry]:
    """Of a concept that lacks a side: terms to keep, or terms that are banned everywhere."""
    if targets and all(marks.forbidden for _, marks in targets):
        sources = [("", Marks())]
    found = list(paired(sources, targets, place, reading)) if sources else []
    if not found:
        term = next(chain(sources, targets), None)
        lacks = f"{term[0]!r} has no {'target' if sources else 'source'}" if term else ""
        reading.pass_over(place, lacks or "it has no term in either language")
    return found


def concept_entries(concepts: Iterator[Concept], reading: Reading) -> Iterator[Entry]:
    wanted = reading.sides.tags()
    if not all(wanted):
        concepts, wanted = _with_languages(concepts, wanted, reading)
    reading.languages = wanted[0], wanted[1]
    tags: dict[str, int | None] = {}

    @functools.cache
    def side_of(tag: str) -> int | None:
        tags[tag] = next((side for side in (0, 1) if fits(tag, wanted[side])), None)
        return tags[tag]

    found = lone = unmatched = False
    for place, terms, headword in concepts:
        both: tuple[list[Term], ...] = ([], [])
        for tag, term, marks in terms:
            if (side := side_of(tag)) is not None:
                both[side].append((term, marks))
        if headword and side_of(terms[0][0]) is None:
            reading.pass_over(place, f"{terms[0][1]!r} is in neither language")
        elif both[0] and both[1]:
            found = True
            yield from paired(both[0], both[1], place, reading)
        elif 0 < len(both[1]) < len(terms):  # Its bans are about another language's word.
            reading.pass_over(place, f"{both[1][0][0]!r} has no source")
        else:
            entries = lone_entries(both[0], both[1], place, reading)
            lone, unmatched = lone or bool(entries), unmatched or bool(both[1] and not entries)
            yield from entries
    # A file in one language may be a list of terms to keep, or of bans.
    seen = set(tags.values())
    is_list = lone and not unmatched and (None not in seen or len(seen) > 2)
    if tags and not found and not is_list:
        raise LexmapError(
            f"{reading.name} has no entry from {wanted[0] or 'one language'} to "
            f"{wanted[1] or 'another'}; its languages are {listed(map(language, tags))}; "
            f"name the two with {reading.dialect.option('columns')}"
        )


def _with_languages(
    concepts: Iterator[Concept], wanted: list[str], reading: Reading
) -> tuple[Iterator[Concept], list[str]]:
    """Where the user has not named both, the file must have no more than two."""
    read: list[Concept] = []
    tags: dict[str, None] = {}
    for concept in concepts:
        read.append(concept)
        tags.update(dict.fromkeys(language(tag) for tag, _, _ in concept.terms))
        if len(tags) > 2:
            break
    directed = any(wanted) or reading.any_direction or (read and read[0].headword)
    if len(tags) > (2 if directed else 1):
        raise LexmapError(
            f"{reading.name} has the languages {listed(tags)}; "
            f"name the two with {reading.dialect.option('columns')}"
        )
    others = [tag for tag in tags if tag not in [language(each) for each in wanted if each]]
    return iter(read), [each or (others.pop(0) if others else "") for each in wanted]


def listed(tags: Iterable[str]) -> str:
    names = sorted(set(tags))
    more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
    return ", ".join(names[:_SHOWN]) + more
