"""One sentence's constraints, laid out as the arrays that the automaton reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.spelling import Speller
from lexmap.constraints.terms import Constraints, alternatives
from lexmap.constraints.words import holds, is_loose, may_go_on
from lexmap.errors import Infeasible

Ints = NDArray[np.int64]

END = -1  # The character that a finished phrase waits for.
BAN = -1  # The term that a forbidden phrase belongs to.


class Phrases(NamedTuple):
    """A phrase of n units has n + 1 consecutive nodes, one for each number written."""

    first_nodes: Ints
    # For each node:
    character: Ints
    pending: Ints  # Inside a character of several units: its bytes so far, packed.
    term: Ints
    loose: Ints  # At a phrase's two ends: whether a letter may touch it there.
    cost: Ints
    credit: Ints
    offer_starts: Ints
    offers: Ints  # Classes of tokens.
    # For each required term:
    waits_for: Ints  # The terms that must come before it, as bits.
    term_cost: Ints  # A lower bound on the tokens it takes.
    term_credit: Ints
    # Tokens of one class move every state alike. Class 0 is the special tokens.
    class_of: NDArray[np.int32]
    example: Ints


def lay_out(constraints: Constraints, speller: Speller) -> Phrases:
    """Raises `Infeasible` for a term that cannot be written, or that holds a forbidden one."""
    bans = [ban for ban in dict.fromkeys(constraints.forbid) if speller.fault(ban) is None]
    terms = _required(constraints, speller)
    phrases = [(index, phrase) for index, term in enumerate(terms) for phrase in term]
    class_of, example = _classes([*(phrase for _, phrase in phrases), *bans], speller)

    term_credit = [_credit(term, speller) for term in terms]
    first_nodes, offer_starts = [], [0]
    nodes: list[tuple[int, ...]] = []
    offers: list[int] = []
    for index, phrase in [*phrases, *((BAN, ban) for ban in bans)]:
        spelling = speller.spelling(phrase)
        first_nodes.append(len(nodes))
        for letter in phrase:
            for k in range(len(speller.units(letter))):
                i, behind = len(nodes) - first_nodes[-1], int.from_bytes(letter.encode()[:k])
                loose = i == 0 and is_loose(letter)
                nodes.append(
                    (ord(letter), behind, index, loose, spelling.cost[i], spelling.credit[i])
                )
        full_credit = 0 if index == BAN else term_credit[index]
        nodes.append((END, 0, index, may_go_on(phrase), 0, full_credit))
        for tokens in spelling.offers:
            offers += [] if index == BAN else [class_of[token] for token in tokens]
            offer_starts.append(len(offers))

    def ints(values: object) -> Ints:
        return np.array(values, np.int64)

    character, pending, term, loose_ends, cost, credit = ints(nodes).reshape(-1, 6).T.copy()
    return Phrases(
        ints(first_nodes),
        character,
        pending,
        term,
        loose_ends,
        cost,
        credit,
        ints(offer_starts),
        ints(offers),
        ints(_precedence(terms, constraints.ordered)),
        ints(_term_costs(terms, speller)),
        ints(term_credit),
        class_of,
        ints(example),
    )


def usual_length(constraints: Constraints, speller: Speller) -> int:
    """How many pieces the required terms usually take. Raises `Infeasible` as `lay_out` does."""
    return sum(_credit(term, speller) for term in _required(constraints, speller))


def _credit(term: list[str], speller: Speller) -> int:
    return max(speller.spelling(phrase).credit[-1] for phrase in term)


def _required(constraints: Constraints, speller: Speller) -> list[list[str]]:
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
    return terms


def _clash(phrase: str, bans: Sequence[str]) -> str | None:
    for ban in bans:
        if ban == phrase:
            return f"{phrase!r} is both required and forbidden"
        if holds(phrase, ban):
            return f"the required {phrase!r} holds the forbidden {ban!r}"
    return None


def _classes(phrases: list[str], speller: Speller) -> tuple[NDArray[np.int32], list[int]]:
    """Each token that can touch a phrase is a class of its own; the others go by their shape."""
    touching: set[int] = set()
    for spelling in map(speller.spelling, phrases):
        touching.update(edge.token for edge in spelling.edges)
        touching.update(spelling.offers[0])
    own = sorted(touching)
    class_of = speller.shape_of.copy()
    class_of[own] = np.arange(len(own)) + len(speller.shapes)
    # A shape that has lost all its tokens gets a special one, which no state accepts.
    plain = [
        next((token for token in shape if token not in touching), speller.vocabulary.eos)
        for shape in speller.shapes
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
    endings = {speller.units(p)[-1] for term in terms for p in term} if len(terms) > 1 else set()

    def cost(phrase: str) -> int:
        spelling = speller.spelling(phrase)
        shared = (edge for edge in spelling.edges if not endings.isdisjoint(edge.before))
        return min([spelling.cost[0], *(spelling.cost[edge.end] for edge in shared)])

    return [min(map(cost, term)) for term in terms]
