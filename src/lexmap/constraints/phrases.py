"""One sentence's constraints, laid out as the arrays that the automaton reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.length import Words, count_words
from lexmap.constraints.shapes import View, contexts, in_contexts, view_of
from lexmap.constraints.spelling import Speller, as_read
from lexmap.constraints.terms import Constraints, alternatives
from lexmap.constraints.words import (
    Cautious,
    compositions,
    evasions,
    holds,
    opening_forms,
    spoilers,
)
from lexmap.errors import Infeasible, LexmapError
from lexmap.text.words import folded

Ints = NDArray[np.int64]

END = -1  # The character that a finished phrase waits for.
BAN = -1  # The term that a forbidden phrase belongs to.
COST, CREDIT = 0, 1


class Phrases(NamedTuple):
    """A phrase of n units has n + 1 consecutive nodes, one for each number written."""

    first_nodes: Ints
    # For each node:
    character: Ints
    pending: Ints  # Inside a character of several units: its bytes so far, packed.
    term: Ints
    spoilers: Ints  # As bits: the contexts that may not precede a phrase, or kinds follow it.
    pieces: Ints  # [nodes, 2]: COST and CREDIT. Each further array slows every call of a kernel.
    offer_starts: Ints
    offers: Ints  # Classes of tokens.
    # For each required term:
    waits_for: Ints  # The terms that must come before it, as bits.
    term_cost: Ints  # A lower bound on the tokens it takes.
    term_credit: Ints
    # Tokens of one class move every state alike. Class 0 is the special tokens.
    class_of: NDArray[np.int32]
    example: Ints
    context_after: Ints  # [contexts, kinds]; see `View`.
    # An output's length, if `most_words` is not 0:
    fewest_words: int
    most_words: int
    open_ended: bool  # Then further words are allowed, and not counted.
    words_per_token: int  # At most.


class _Phrase(NamedTuple):
    term: int
    text: str
    before: int
    after: int
    only_opening: bool = False


def lay_out(constraints: Constraints, speller: Speller) -> Phrases:
    """Raises `Infeasible` for a term that cannot be written, or that holds a forbidden one."""
    careful = isinstance(constraints, Cautious)
    terms = usable_terms(constraints, speller)
    phrases = [
        _Phrase(index, phrase, *spoilers(phrase, False, careful))
        for index, term in enumerate(terms)
        for phrase in term
    ]
    phrases += _bans(constraints, [phrase.text for phrase in phrases], speller)
    view = view_of(
        frozenset(end for phrase in phrases for end in (phrase.before, phrase.after)),
        any(phrase.only_opening for phrase in phrases),
        bool(constraints.words),
    )
    class_of, example = _classes([phrase.text for phrase in phrases], view, speller)

    term_credit = [_credit(term, speller) for term in terms]
    first_nodes, offer_starts = [], [0]
    nodes: list[tuple[int, ...]] = []
    offers: list[int] = []
    for index, phrase, before, after, only_opening in phrases:
        spelling, start = speller.spelling(phrase), in_contexts(before, only_opening)
        first_nodes.append(len(nodes))
        for letter in as_read(phrase):
            for k in range(len(speller.units(letter))):
                i, behind = len(nodes) - first_nodes[-1], int.from_bytes(letter.encode()[:k])
                nodes.append(
                    (ord(letter), behind, index, start, spelling.cost[i], spelling.credit[i])
                )
        full_credit = 0 if index == BAN else term_credit[index]
        nodes.append((END, 0, index, after, 0, full_credit))
        for tokens in spelling.offers:
            offers += [] if index == BAN else [class_of[token] for token in tokens]
            offer_starts.append(len(offers))

    def ints(values: object) -> Ints:
        return np.array(values, np.int64)

    fewest_words, most_words, relative = words = constraints.words or Words(0, 0)
    if relative:
        raise LexmapError("a lattice has no source to take a share of; give words as a number")
    character, pending, term, ends, cost, credit = ints(nodes).reshape(-1, 6).T.copy()
    return Phrases(
        ints(first_nodes),
        character,
        pending,
        term,
        ends,
        np.stack([cost, credit], 1),
        ints(offer_starts),
        ints(offers),
        ints(_precedence(terms, constraints.ordered)),
        ints(_term_costs(terms, speller)),
        ints(term_credit),
        class_of,
        ints(example),
        contexts(view),
        fewest_words,
        fewest_words if words.is_open else most_words,
        words.is_open,
        speller.shapes.most_words,
    )


def usual_length(constraints: Constraints, speller: Speller) -> int:
    """How many pieces the required terms usually take. Raises `Infeasible` as `lay_out` does."""
    return sum(_credit(term, speller) for term in usable_terms(constraints, speller))


def _credit(term: list[str], speller: Speller) -> int:
    return max(speller.spelling(phrase).credit[-1] for phrase in term)


def usable_terms(constraints: Constraints, speller: Speller) -> list[list[str]]:
    """For each required term, its alternatives that can be used."""
    terms = []
    for item in constraints.require:
        faults = {
            phrase: _clash(phrase, constraints.forbid) or speller.fault(phrase)
            for phrase in alternatives(item)
        }
        terms.append([phrase for phrase, fault in faults.items() if fault is None])
        if not terms[-1]:
            raise Infeasible("; ".join(map(str, faults.values())))
    if constraints.words:
        # Two terms may share a word, as in `Hunde-Leine`.
        least = 1 + sum(min(map(count_words, term)) - 1 for term in terms)
        if least > constraints.words.most:
            raise Infeasible(f"the terms do not fit in {constraints.words}")
    return terms


def _bans(constraints: Constraints, required: list[str], speller: Speller) -> list[_Phrase]:
    """Each way to write a ban that the vocabulary has."""
    anywhere = dict.fromkeys(constraints.forbid)
    opening = [form for ban in anywhere for form in opening_forms(ban, constraints)]
    bans: dict[str, _Phrase] = {}
    for ban in [*anywhere, *opening]:
        careful = isinstance(constraints, Cautious) and not any(
            holds(phrase, ban, careful=True) for phrase in required
        )
        spaced = [text for text in evasions(ban) if not any(holds(p, text) for p in required)]
        for text in [*compositions(ban), *spaced]:
            if text not in bans and speller.writes(text):
                bans[text] = _Phrase(BAN, text, *spoilers(ban, True, careful), ban not in anywhere)
    return list(bans.values())


def _clash(phrase: str, bans: Sequence[str]) -> str | None:
    for ban in bans:
        if holds(phrase, ban):
            if folded(ban) == folded(phrase) and type(ban) is type(phrase):
                return f"{phrase!r} is both required and forbidden"
            return f"the required {phrase!r} holds the forbidden {ban!r}"
    return None


def _classes(
    phrases: list[str], view: View, speller: Speller
) -> tuple[NDArray[np.int32], list[int]]:
    """Each token that can touch a phrase is a class of its own; the others go by their shape."""
    touching: set[int] = set()
    for spelling in map(speller.spelling, phrases):
        touching.update(edge.token for edge in spelling.edges)
        touching.update(spelling.offers[0])
    own = sorted(touching)
    shape_of, shapes = speller.shapes.seen_by(view)
    class_of = shape_of.copy()
    class_of[own] = np.arange(len(own)) + len(shapes)
    # A shape that has lost all its tokens gets a special one, which no state accepts.
    plain = [
        next((token for token in shape if token not in touching), speller.vocabulary.eos)
        for shape in shapes
    ]
    return class_of, plain + own


def _precedence(terms: list[list[str]], ordered: bool) -> list[int]:
    """Equal terms are met in their listed order too, since swapping them changes nothing."""
    return [
        sum(1 << j for j in range(i) if ordered or set(terms[j]) == set(term))
        for i, term in enumerate(terms)
    ]


def _term_costs(terms: list[list[str]], speller: Speller) -> list[int]:
    """A token that may end one term and start another is charged to the first alone."""
    endings = (
        {speller.units(as_read(p))[-1] for term in terms for p in term} if len(terms) > 1 else set()
    )

    def cost(phrase: str) -> int:
        spelling = speller.spelling(phrase)
        shared = (edge for edge in spelling.edges if not endings.isdisjoint(edge.before))
        return min([spelling.cost[0], *(spelling.cost[edge.end] for edge in shared)])

    return [min(map(cost, term)) for term in terms]
