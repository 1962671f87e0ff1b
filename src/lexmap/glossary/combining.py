"""One sentence's constraints, from its glossary terms and from the terms given with it."""

import math
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from lexmap.constraints.terms import Constraints, Stem, respelt


class Found(NamedTuple):
    """A term of the glossary in a sentence."""

    start: int
    end: int
    targets: Sequence[str]
    bans: Sequence[str]


def with_capitals(terms: Sequence[str]) -> list[str]:
    """The terms, and how they would open a sentence. `iPhone` stays as it is."""
    small = [term for term in terms if term[0].islower() and term.split()[0].islower()]
    return list(dict.fromkeys([*terms, *(respelt(t, t[0].title() + t[1:]) for t in small)]))


def combine(
    found: Sequence[Found], bans: Sequence[str], given: Constraints, places: Mapping[int, int]
) -> Constraints:
    """What was `given` wins. `places` has the start in the source of some of its required terms."""
    own = [[item] if isinstance(item, str) else list(item) for item in given.require]
    # A given term that writes a glossary's target stands in for it, and so gets its place.
    places, left = dict(places), list(found)
    for i, phrases in enumerate(own):
        plain = list(map(str, phrases))
        same = next((term for term in left if _meets(plain, term.targets)), None)
        if same and i not in places:
            places[i] = same.start
            left.remove(same)

    added = [
        (term.start, targets)
        for term in left
        if (targets := [t for t in term.targets if not _meets([t], given.forbid)])
    ]
    # A ban gives way where the sentence needs what it forbids, as for another of its terms. Where
    # the glossary contradicts itself it does not, and the search says so.
    clashing: set[str] = set()
    for term in left:
        allowed = set(term.targets)
        clashing.update(ban for ban in term.bans if contradicts(ban, allowed))
    forbid = list(dict.fromkeys([*bans, *(ban for term in found for ban in term.bans)]))
    for phrases in [*own, *(targets for _, targets in added)]:
        if all(_meets([phrase], forbid) for phrase in phrases):
            kept = set() if phrases in own else clashing
            forbid = [ban for ban in forbid if ban in kept or not _meets(phrases[:1], [ban])]

    # The given terms keep their order, and the glossary's come in that of the source.
    require: list[str | Sequence[str]] = []
    starts: list[int | None] = []
    for i, item in enumerate([*given.require, None]):
        limit = math.inf if item is None else places.get(i, -1)
        while added and added[0][0] < limit:
            start, targets = added.pop(0)
            require.append(targets[0] if len(targets) == 1 else targets)
            starts.append(start)
        if item is not None:
            require.append(item)
            starts.append(places.get(i, given.places[i]))
    forbid = list(dict.fromkeys([*given.forbid, *forbid]))
    return Constraints(require, forbid, given.ordered, places=starts)


def contradicts(ban: str, targets: Container[str]) -> bool:
    """Whether one of `targets` is the same word, and the ban covers every form that it allows."""
    return ban in targets or str(ban) in targets


def contradicted(target: str, bans: Container[str]) -> bool:
    """Whether one of `bans` contradicts it."""
    return target in bans or Stem(target) in bans


def _meets(phrases: Sequence[str], terms: Sequence[str]) -> bool:
    """Whether writing one of `phrases` writes one of `terms`."""
    # Most sentences never get further than this, and need not load Numba.
    near = [(phrase, term) for phrase in phrases for term in terms if term in phrase]
    if not near:
        return False
    from lexmap.constraints.words import holds

    return any(holds(phrase, term) for phrase, term in near)
