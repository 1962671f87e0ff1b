"""What the rules for words mean for a required or a forbidden phrase."""

import functools
import itertools
import re
import unicodedata

from lexmap.constraints.terms import Constraints, Stem, alternatives, respelt
from lexmap.text.words import (
    HAN,
    HANGUL,
    Edge,
    capitals,
    edges,
    find_all,
    folded,
    is_of,
    kind_of,
    kinds,
)

_ELISION = re.compile(r"(?<=\w)'(?=\w)")
_MOST_ACCENTS = 4  # Past this many, a ban's accents are either all composed or all apart.


class Cautious(Constraints):
    """For a second search, where a dictionary has rejected outputs of the first.

    An automaton cannot tell what a doubtful neighbour does to a phrase. At first it hopes for the
    best: that a required term is a word there, and a ban is not. With these it assumes the worst.
    """


def cautious(constraints: Constraints) -> Cautious | None:
    """None if that would change nothing."""
    phrases = [*constraints.forbid, *(p for t in constraints.require for p in alternatives(t))]
    if isinstance(constraints, Cautious) or not any(
        edge.doubtful for phrase in phrases for edge in edges_of(phrase)
    ):
        return None
    return Cautious(**vars(constraints))


def edges_of(phrase: str) -> tuple[Edge, Edge]:
    return edges(folded(phrase).strip(), isinstance(phrase, Stem))


@functools.lru_cache(maxsize=10_000)
def spoilers(phrase: str, banned: bool = False, careful: bool = False) -> tuple[int, int]:
    """The kinds of character before and after which the automaton does not see `phrase`."""
    doubted = -1 if banned != careful else 0
    if banned:
        doubted &= ~kinds(HAN)  # A Chinese term counts wherever it stands.
    before, after = (edge.joined | edge.doubtful & doubted for edge in edges_of(phrase))
    return before, after


def holds(phrase: str, ban: str, careful: bool = False) -> bool:
    """Whether `phrase` cannot be written without `ban`. An ending may turn a stem's last word."""
    text, part = folded(phrase), folded(ban).strip()
    if part not in text:
        return False
    before, after = spoilers(ban, True, careful)
    for start in find_all(text, part):
        following = text[start + len(part) :][:1]
        turns = is_of(following, after) if following else isinstance(phrase, Stem) and after
        if not turns and not is_of(text[:start][-1:], before):
            return True
    return False


def opening_forms(ban: str, constraints: Constraints) -> list[str]:
    """The ban with a capital, which holds where a sentence starts unless a term needs it."""
    forms = [respelt(ban, form) for form in capitals(ban)]
    needed = (phrase for term in constraints.require for phrase in alternatives(term))
    return [] if forms and any(holds(p, form) for p in needed for form in forms) else forms


def evasions(ban: str) -> list[str]:
    """The ban with a space at its apostrophes. That is no spelling of it, but what a model turns
    to when `d'accord` is barred."""
    whole = folded(ban)
    if not _ELISION.search(whole):
        return []
    return [respelt(ban, _ELISION.sub(spaced, whole)) for spaced in ("' ", " '", " ' ")]


@functools.lru_cache(maxsize=10_000)
def compositions(ban: str) -> list[str]:
    """The ban with each accent composed or apart, since a model may write either."""
    whole = folded(ban).strip()
    ways = [
        dict.fromkeys([c, c if kind_of(c) == HANGUL else unicodedata.normalize("NFD", c)])
        for c in whole
    ]
    if sum(len(each) > 1 for each in ways) > _MOST_ACCENTS:
        return [respelt(ban, whole), respelt(ban, unicodedata.normalize("NFD", whole))]
    return [respelt(ban, "".join(letters)) for letters in itertools.product(*ways)]
