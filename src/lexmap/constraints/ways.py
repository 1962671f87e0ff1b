"""How one token changes a state of the automaton, and what a state means.

Greedy matching fails on `New York` with `York`, so a state holds every *way* to give terms their
spans that no other way beats. A way is (done, node): the finished terms as bits, and the node
of the phrase being written, or FREE. Forbidden phrases being written are ways too.

A state is stored as an array of rows: first (context, tail), then its ways in order. The context
is the last visible character's kind (see `shapes.View`), plus `CONTEXTS` for each word so far if
those are counted. The tail says whether the output may end here, or holds the bytes of half a
character.
"""

import numpy as np

from lexmap.constraints.letters import INVALID, Letters, add_byte
from lexmap.constraints.phrases import BAN, COST, CREDIT, END, Ints, Phrases
from lexmap.constraints.shapes import CONTEXTS
from lexmap.constraints.spelling import NEVER
from lexmap.jit import interpretable
from lexmap.text.words import BYTE, INVISIBLE, KINDS, SPACE

FREE = -1
OPEN, CLOSED = 0, 1  # Larger tails are pending bytes.
# The most sets of finished terms that a state keeps. Only terms that overlap need more than one.
# Past the cap an output that meets the constraints may be missed, but no wrong one is accepted.
MAX_ASSIGNMENTS = 64

Way = tuple[int, int]


@interpretable
def write_token(phrases: Phrases, letters: Letters, state: Ints, token: int) -> Ints:
    """The state after `token`. It has no rows for a special token, a ban or broken UTF-8."""
    start, stop = letters.starts[token], letters.starts[token + 1]
    ways = [(state[i, 0], state[i, 1]) for i in range(1, len(state))]
    words, last = state[0, 0] // CONTEXTS, state[0, 0] % CONTEXTS
    pending = state[0, 1] if state[0, 1] > CLOSED else 0
    for i in range(start, stop):
        character, kind = letters.codes[i], letters.kinds[i]
        if kind == BYTE or pending:
            pending, character = add_byte(pending, character & 0xFF if kind == BYTE else 0)
            character, kind = letters.every[character, 0], letters.every[character, 1]
        if not pending and kind != INVISIBLE and (kind != SPACE or last % KINDS != SPACE):
            ways = _write_character(phrases, ways, last, 32 if kind == SPACE else character, kind)
            if phrases.most_words and last % KINDS == SPACE:
                words += 1
            last = phrases.context_after[last, kind]
        if pending == INVALID or not ways:
            break
    if phrases.open_ended:
        words = min(words, phrases.most_words)
    if start == stop or pending == INVALID or not ways or words > phrases.most_words:
        return np.empty((0, 2), np.int64)

    ways = _unbeaten(phrases, ways)
    after = np.empty((1 + len(ways), 2), np.int64)
    after[0, 0] = (
        words * CONTEXTS + last if len(phrases.first_nodes) or phrases.most_words else SPACE
    )
    after[0, 1] = pending if pending else OPEN if letters.unfinished[token] else CLOSED
    for i, way in enumerate(ways):
        after[i + 1, 0], after[i + 1, 1] = way
    return after


@interpretable
def _write_character(
    phrases: Phrases, ways: list[Way], last: int, character: int, kind: int
) -> list[Way]:
    moved = ways[:0]
    for done, node in ways:
        if node == FREE:
            moved.append((done, FREE))
        elif phrases.character[node] == character:
            moved.append((done, _next_node(phrases, node)))
        elif phrases.character[node] == END and not phrases.spoilers[node] >> kind & 1:
            if phrases.term[node] == BAN:
                return ways[:0]
            moved.append((done | 1 << phrases.term[node], FREE))

    carried = len(moved)
    for node in phrases.first_nodes:
        if phrases.character[node] == character and not phrases.spoilers[node] >> last & 1:
            if phrases.term[node] == BAN:
                moved.append((0, _next_node(phrases, node)))
                continue
            for i in range(carried):
                if moved[i][1] == FREE and _is_next(phrases, moved[i][0], phrases.term[node]):
                    moved.append((moved[i][0], _next_node(phrases, node)))
    return moved if len(moved) <= MAX_ASSIGNMENTS else _unbeaten(phrases, moved)


@interpretable
def _next_node(phrases: Phrases, node: int) -> int:
    node += 1
    while phrases.pending[node]:
        node += 1
    return node


@interpretable
def _is_next(phrases: Phrases, done: int, term: int) -> bool:
    return not done >> term & 1 and phrases.waits_for[term] & ~done == 0


@interpretable
def _unbeaten(phrases: Phrases, ways: list[Way]) -> list[Way]:
    """The ways that no other can stand in for, sorted, and capped."""
    kept = ways[:0]
    for done, node in ways:
        is_term = node != FREE and phrases.term[node] != BAN
        goal = done | 1 << phrases.term[node] if is_term else -1
        beaten = (done, node) in kept
        for other_done, other_node in ways:
            beaten |= other_node == node and other_done != done and done & ~other_done == 0
            beaten |= other_node == FREE and goal & ~other_done == 0
        if not beaten:
            place = 0
            while place < len(kept) and kept[place] < (done, node):
                place += 1
            kept.insert(place, (done, node))

    free = [way for way in kept if way[1] == FREE]
    while len(free) > MAX_ASSIGNMENTS:
        worst = np.argmin(np.array([_total(phrases.term_credit, way[0]) for way in free]))
        kept.remove(free.pop(worst))
    return kept


@interpretable
def _total(values: Ints, terms: int) -> int:
    total = 0
    for term in range(len(values)):
        total += values[term] * (terms >> term & 1)
    return total


@interpretable
def _fronts(phrases: Phrases, state: Ints) -> list[Way]:
    """Where required phrases can go on from: those under way, and the starts of those now due."""
    fronts = [(0, 0)][:0]
    for i in range(1, len(state)):
        done, node = state[i, 0], state[i, 1]
        if node != FREE and phrases.term[node] == BAN:
            continue
        if node != FREE and phrases.character[node] != END:
            fronts.append((done, node))
            continue
        if node != FREE:  # The space that starts the next term also finishes this one.
            done |= 1 << phrases.term[node]
        for first in phrases.first_nodes:
            if phrases.term[first] != BAN and _is_next(phrases, done, phrases.term[first]):
                fronts.append((done, first))
    if state[0, 1] <= CLOSED:
        return fronts
    # In the middle of a character, only the phrases whose next character starts so can go on.
    inside = fronts[:0]
    for done, node in fronts:
        is_start = node == 0 or phrases.character[node - 1] == END
        if is_start and phrases.spoilers[node] >> state[0, 0] % CONTEXTS & 1:
            continue
        for inner in range(node + 1, _next_node(phrases, node)):
            if phrases.pending[inner] == state[0, 1]:
                inside.append((done, inner))
    return inside


@interpretable
def describe(phrases: Phrases, state: Ints) -> tuple[int, int]:
    """A state's bank, and the fewest tokens that it may still need; 0 means that it accepts.

    Searches keep a beam for each bank. The bank is twice the progress, counted in the terms' usual
    pieces, plus 1. A state that only the next token can save does not get the 1, so that it cannot
    push a sound one out of the beam.
    """
    everything = ~(-1 << len(phrases.term_cost))
    last, tail = state[0, 0] % KINDS, state[0, 1]
    ways, doubtful = [(state[i, 0], state[i, 1]) for i in range(1, len(state))], False
    if tail > CLOSED:
        ways += _fronts(phrases, state)
        doubtful = len(ways) < len(state)

    progress, needed, complete = 0, NEVER, False
    for done, node in ways:
        credit, cost = _total(phrases.term_credit, done), 0
        if node == FREE:
            complete |= done == everything
            if last == SPACE:  # Some phrases' first piece is a lone space.
                for first in phrases.first_nodes:
                    if phrases.term[first] != BAN and _is_next(phrases, done, phrases.term[first]):
                        progress = max(progress, credit + phrases.pieces[first, CREDIT])
        elif phrases.term[node] == BAN:
            doubtful |= phrases.character[node] == END
            continue
        else:
            done |= 1 << phrases.term[node]
            credit, cost = credit + phrases.pieces[node, CREDIT], phrases.pieces[node, COST]
            if phrases.character[node] == END:
                complete |= done == everything
                doubtful |= tail == OPEN and last != SPACE
        progress = max(progress, credit)
        needed = min(needed, cost + _total(phrases.term_cost, ~done))
    words = state[0, 0] // CONTEXTS
    lacking = -((words - phrases.fewest_words) // phrases.words_per_token)
    accepts = complete and tail == CLOSED and not doubtful and lacking <= 0
    # After its last word, an output can neither end on a space nor go on.
    is_full = 0 < phrases.most_words == words and not phrases.open_ended
    doubtful |= is_full and last == SPACE and tail != CLOSED
    return 2 * progress + (not doubtful), 0 if accepts else max(needed, lacking, 1)


@interpretable
def offered_classes(phrases: Phrases, state: Ints) -> Ints:
    """The classes whose tokens start or continue a term that is due."""
    wanted = np.zeros(len(phrases.example), np.bool_)
    for _, node in _fronts(phrases, state):
        for j in range(phrases.offer_starts[node], phrases.offer_starts[node + 1]):
            wanted[phrases.offers[j]] = True
    return np.flatnonzero(wanted)
