"""One sentence's constraints, from its glossary terms and from the terms given with it."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from lexmap.constraints.natural import forms_of
from lexmap.constraints.terms import Constraints, Stem, respelt
from lexmap.constraints.words import holds
from lexmap.text.occurrences import Span, Text
from lexmap.text.words import capitals, folded


class Found(NamedTuple):
    """A term of the glossary in a sentence."""

    start: int
    end: int
    targets: Sequence[str]
    bans: Sequence[str]


def combine(
    text: str,
    found: Sequence[Found],
    bans: Sequence[str],
    given: Constraints,
    taken: Mapping[int, Span],
) -> Constraints:
    """What was `given` wins. `taken` has the spans in the source of some of its required terms."""
    own = [[item] if isinstance(item, str) else list(item) for item in given.require]
    # A given term that writes a glossary's target stands in for it, and so gets its place.
    places, left = dict(taken), list(found)
    for i, phrases in enumerate(own):
        plain = list(map(str, phrases))
        met = next((t for t in left if _meets(plain, forms_of(t.targets, given.language))), None)
        if met and i not in places:
            places[i] = met[:2]
            left.remove(met)

    added = [(term[:2], targets) for term in left if (targets := _allowed(term, given.forbid))]
    # A ban gives way where the sentence needs what it forbids, as for another of its terms. Where
    # the glossary contradicts itself it does not, and the search says so.
    clashing: set[str] = set()
    for term in left:
        allowed = set(map(same, term.targets))
        clashing.update(ban for ban in term.bans if contradicts(same(ban), allowed))
    forbid = list(dict.fromkeys([*bans, *(ban for term in found for ban in term.bans)]))
    for phrases in [*own, *(targets for _, targets in added)]:
        if all(_meets([phrase], forbid) for phrase in phrases):
            kept = set() if phrases in own else clashing
            forbid = [ban for ban in forbid if ban in kept or not _meets(phrases[:1], [ban])]

    # The given terms keep their order, and the glossary's come in that of the source.
    items: list[tuple[str | Sequence[str], int | None, str | None]] = []
    for i, item in enumerate([*given.require, None]):
        limit = math.inf if item is None else places.get(i, [-1])[0]
        while added and added[0][0][0] < limit:
            (start, end), targets = added.pop(0)
            items.append((targets[0] if len(targets) == 1 else targets, start, text[start:end]))
        if item is not None and i in places:
            items.append((item, places[i][0], text[slice(*places[i])]))
        elif item is not None:
            items.append((item, given.places[i], given.sources[i]))
    require, starts, sources = zip(*items, strict=True) if items else ((), (), ())
    forbid = list(dict.fromkeys([*given.forbid, *forbid]))
    return replace(given, require=require, forbid=forbid, places=starts, sources=sources)


def contradicts(ban: str, targets: Container[str]) -> bool:
    """Whether one of `targets` is the same word, and the ban covers every form that it allows."""
    return ban in targets or str(ban) in targets


def same(term: str) -> str:
    """What its spellings have in common."""
    return respelt(term, folded(term))


def _allowed(term: Found, bans: Sequence[str]) -> list[str]:
    """Its targets that hold none of `bans`. One that does takes its capital along."""
    banned = [target for target in term.targets if _meets([target], bans)] if bans else []
    lost = {*banned, *(respelt(target, form) for target in banned for form in capitals(target))}
    return [target for target in term.targets if target not in lost]


def _meets(phrases: Sequence[str], terms: Sequence[str]) -> bool:
    """Whether writing one of `phrases` writes one of `terms`."""
    return any(
        holds(phrase, term) or (not isinstance(phrase, Stem) and Text(phrase).find(term))
        for phrase, key in zip(phrases, map(folded, phrases), strict=True)
        for term in terms
        if folded(term) in key
    )
