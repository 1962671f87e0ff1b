"""A bound for each term alone, which needs no subset of the terms.

The automaton's states remember which terms are done. A *place* forgets that: it is one way of a
state (`constraints/ways.py`) with no finished terms, so it stands between terms or inside one. A
token may lead to several places, and an arc says which terms it begins. Bans and the length are
left out.
"""

from typing import NamedTuple

import numpy as np

from lexmap.constraints.automaton import ADVANCE_STEPS, START, Automaton
from lexmap.constraints.letters import Letters
from lexmap.constraints.phrases import BAN, COST, END, Phrases
from lexmap.constraints.ways import CLOSED, FREE, write_token
from lexmap.jit import compiled, fixed_types
from lexmap.lattice.sums import Floats, Ints
from lexmap.search.lexmap.bound import Bound, follow_links_back
from lexmap.stopping import Stop, stoppable

SOURCE, TARGET, BEGINS, WAITS = range(4)


@fixed_types
class Places(NamedTuple):
    """Outputs start at place 0. Sets of terms are bits."""

    term: Ints  # [places]: the term being written, if any.
    cost: Ints  # [places]: the fewest tokens that finish it.
    ends: Floats  # [places]: 0 if an output may end here, or else minus infinity.
    starts: Ints  # Place p has the arcs from `starts[p]` to `starts[p + 1]`.
    arcs: Ints  # [arcs, 4]: SOURCE, TARGET, the terms that it BEGINS, and those it WAITS for.
    words: Floats  # [S, arcs]: the best word that takes the arc.


def places_of(
    automaton: Automaton, best_words: Floats, classes: Ints, budget: int
) -> Places | None:
    """The places that `classes` lead to, unless there are more than `budget`."""
    phrases = automaton.phrases
    unordered = phrases._replace(
        waits_for=np.zeros_like(phrases.waits_for), fewest_words=0, most_words=0
    )
    given = unordered, automaton.letters, automaton.states[START], classes, budget
    found, moves = stoppable(budget * len(classes) * ADVANCE_STEPS, _explore, *given)
    if len(found) > budget or not len(moves):
        return None
    tail, node = found[:, 1], found[:, 2]
    inside = node != FREE
    term = np.where(inside, 1 << phrases.term[node].clip(0), 0)
    can_end = (tail == CLOSED) & (~inside | (phrases.character[node] == END))

    moves[:, BEGINS] = (moves[:, BEGINS] | term[moves[:, TARGET]]) & ~term[moves[:, SOURCE]]
    moves = moves[np.lexsort(moves.T[::-1])]
    firsts = np.flatnonzero(np.diff(moves[:, :3], axis=0, prepend=-1).any(1))
    words = np.maximum.reduceat(best_words.T[moves[:, 3]], firsts).T.copy()
    arcs = moves[firsts]
    waits = np.where(members(arcs[:, BEGINS], len(phrases.waits_for)), phrases.waits_for, 0)
    arcs[:, WAITS] = np.bitwise_or.reduce(waits, 1) & ~arcs[:, BEGINS]
    starts = np.searchsorted(arcs[:, SOURCE], np.arange(len(found) + 1))
    cost = np.where(inside, phrases.pieces[node, COST], 0)
    return Places(term, cost, np.where(can_end, 0, -np.inf), starts, arcs, words)


def members(sets: Ints, terms: int) -> Ints:
    """[sets, terms]: 1 where the set holds the term."""
    return sets[:, None] >> np.arange(terms) & 1


@compiled
def _explore(
    phrases: Phrases, letters: Letters, start: Ints, classes: Ints, budget: int, stop: Stop
) -> tuple[Ints, Ints]:
    """Rows of (context, tail, node), and of (source, target, terms finished, class)."""
    state = start.copy()
    found = [(state[0, 0], state[0, 1], state[1, 1])]
    numbers = {found[0]: 0}
    moves = [(0, 0, 0, 0)][:0]
    source = 0
    while source < len(found) <= budget and not stop[0]:
        state[0, 0], state[0, 1], state[1, 1] = found[source]
        for token_class in classes:
            after = write_token(phrases, letters, state, phrases.example[token_class])
            for i in range(1, len(after)):
                place = after[0, 0], after[0, 1], after[i, 1]
                if place[2] == FREE or phrases.term[place[2]] != BAN:
                    if place not in numbers:
                        numbers[place] = len(found)
                        found.append(place)
                    moves.append((source, numbers[place], after[i, 0], token_class))
        source += 1
    return np.array(found), np.array(moves)


@compiled
def term_bounds(
    links: Floats, end_logprob: float, places: Places, terms: int, bonus: float, stop: Stop
) -> Bound:
    """The best way to finish from place p that begins term i is in column p * (terms + 1) + i.

    With i = `terms` it is the best way of all. No way that writes several terms beats the least
    of their columns.
    """
    _, _, ends, _, arcs, words = places
    size, columns = len(links), terms + 1
    entering = np.full((size, len(ends) * columns), -np.inf)
    leaving = np.full((size, len(ends) * columns), -np.inf)
    for p in range(len(ends)):
        entering[size - 1, p * columns + terms] = ends[p] + end_logprob + bonus
    for s in range(size - 2, -1, -1):
        if stop[0]:
            break
        follow_links_back(links, entering, leaving, s)
        for a in range(len(arcs)):
            word, begins = words[s, a] + bonus, arcs[a, BEGINS]
            here = entering[s, arcs[a, SOURCE] * columns :]
            onward = leaving[s, arcs[a, TARGET] * columns :]
            free = onward[terms]
            for i in range(columns if word > -np.inf else 0):
                best = word + (free if begins >> i & 1 else onward[i])
                here[i] = best if best > here[i] else here[i]
    return Bound(entering, leaving, bonus)
