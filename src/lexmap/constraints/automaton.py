"""The deterministic automaton that constraints compile to. States are made as searches meet them.

A search knows only this much: `advance` a state by a token's class, try the state's `offers`,
keep a beam for each bank, drop what needs more tokens than there is room for, and stop only where
nothing is needed. Order, phrases, alternatives and bans are all behind that.
"""

from typing import NamedTuple, cast

import numpy as np
from numba import typed, types
from numpy.typing import NDArray

from lexmap.constraints import ways
from lexmap.constraints.letters import Letters
from lexmap.constraints.natural import spelt_out
from lexmap.constraints.phrases import Ints, Phrases, lay_out
from lexmap.constraints.spelling import NEVER, speller_of
from lexmap.constraints.terms import Constraints
from lexmap.jit import Draft, compiled, fixed_types, interpretable, is_interpreting
from lexmap.stopping import Stop, check_stop, stoppable
from lexmap.text.vocabulary import Vocabulary
from lexmap.text.words import BYTE, KINDS, OPENING, SPACE

DEAD, START = 0, 1
UNSEEN = -1
BANK, NEEDED = 0, 1
# What needs every state, rather than those that a search meets, gives up past this many.
# That is about 10 unordered terms; ordered terms need only a few states each.
STATE_BUDGET = 50_000
ADVANCE_STEPS = 200  # What a new move costs, in the steps of `stoppable`.

Moves = NDArray[np.int32]

_MATRIX, _MOVES, _OFFERS = types.int64[:, ::1], types.int32[::1], types.int64[::1]


@fixed_types
class Automaton(NamedTuple):
    phrases: Phrases
    letters: Letters
    states: list[Ints]
    info_store: list[Ints]  # One array, which is replaced when it is full; see `state_info`.
    by_hash: dict[int, int]
    moves: dict[int, Moves]  # For states that a search has left: the next state for each class.
    offers: dict[int, Ints]


def build(constraints: Constraints, vocabulary: Vocabulary) -> Automaton:
    speller = speller_of(vocabulary)
    return _start(lay_out(spelt_out(constraints), speller), speller.letters)


def reordered(automaton: Automaton, waits_for: Ints) -> Automaton:
    """The same constraints, where each term comes after those in its bits of `waits_for`."""
    return _start(automaton.phrases._replace(waits_for=waits_for), automaton.letters)


def _start(phrases: Phrases, letters: Letters) -> Automaton:
    if not is_interpreting():
        return _new(phrases, letters)
    plain = Automaton(phrases, letters, [], [], {}, {}, {})
    return _with_first_states(cast(Automaton, Draft(**plain._asdict())))


@compiled
def _new(phrases: Phrases, letters: Letters) -> Automaton:
    automaton = Automaton(
        phrases,
        letters,
        typed.List.empty_list(_MATRIX),
        typed.List.empty_list(_MATRIX),
        typed.Dict.empty(types.int64, types.int64),
        typed.Dict.empty(types.int64, _MOVES),
        typed.Dict.empty(types.int64, _OFFERS),
    )
    return _with_first_states(automaton)


@interpretable
def _with_first_states(automaton: Automaton) -> Automaton:
    automaton.states.append(np.empty((0, 2), np.int64))
    automaton.info_store.append(np.array([[0, NEVER]]))
    context = automaton.phrases.context_after[OPENING * KINDS, SPACE]
    _number(automaton, np.array([[context, ways.OPEN], [0, ways.FREE]]))
    return automaton


@interpretable
def _number(automaton: Automaton, state: Ints) -> int:
    """The state's number, which is new if the state is."""
    if not len(state):
        return DEAD
    key = 0
    for value in state.flat:
        key = (key ^ key >> 29 ^ int(value)) * 0x2545F4914F6CDD1D + 1
    while key in automaton.by_hash:
        known = automaton.states[automaton.by_hash[key]]
        same = len(known) == len(state)
        for i in range(len(state) if same else 0):
            same &= known[i, 0] == state[i, 0] and known[i, 1] == state[i, 1]
        if same:
            return automaton.by_hash[key]
        key += 1
    number = automaton.by_hash[key] = len(automaton.states)
    automaton.states.append(state)
    if number == len(state_info(automaton)):
        automaton.info_store[0] = np.concatenate((state_info(automaton), state_info(automaton)))
    table = state_info(automaton)
    table[number, BANK], table[number, NEEDED] = ways.describe(automaton.phrases, state)
    return number


@interpretable
def state_info(automaton: Automaton) -> Ints:
    """[states, 2]: each state's BANK, and the tokens still NEEDED. Ask again after `advance`."""
    return automaton.info_store[0]


@interpretable
def moves(automaton: Automaton, state: int) -> Moves:
    """The next state for each class. Where it says UNSEEN, ask `advance`."""
    if state not in automaton.moves:
        automaton.moves[state] = np.full(len(automaton.phrases.example), UNSEEN, np.int32)
    return automaton.moves[state]


@interpretable
def advance(automaton: Automaton, state: int, token_class: int) -> int:
    row = moves(automaton, state)
    if row[token_class] == UNSEEN:
        phrases = automaton.phrases
        token = phrases.example[token_class]
        after = ways.write_token(phrases, automaton.letters, automaton.states[state], token)
        row[token_class] = _number(automaton, after)
    return int(row[token_class])


@interpretable
def offers(automaton: Automaton, state: int) -> Ints:
    """The classes to try from this state, besides the model's top words."""
    if state not in automaton.offers:
        automaton.offers[state] = ways.offered_classes(automaton.phrases, automaton.states[state])
    return automaton.offers[state]


@interpretable
def bank_count(automaton: Automaton) -> int:
    return 2 * int(automaton.phrases.term_credit.sum()) + 2


@interpretable
def needed_at_start(automaton: Automaton) -> int:
    return int(state_info(automaton)[START, NEEDED])


def explore(automaton: Automaton, classes: Ints, budget: int) -> tuple[Moves, Ints]:
    """The whole table [states, classes] over `classes`, and what each state needs.

    Both are empty if there are more states than `budget`.
    """
    return stoppable(budget * len(classes) * ADVANCE_STEPS, _explore, automaton, classes, budget)


@interpretable
def _explore(automaton: Automaton, classes: Ints, budget: int, stop: Stop) -> tuple[Moves, Ints]:
    state = START
    while state < len(automaton.states) <= budget and not stop[0]:
        for token_class in classes:
            advance(automaton, state, token_class)
        state += 1
    count = state if state == len(automaton.states) else 0
    table = np.full((count, len(automaton.phrases.example)), DEAD, np.int32)
    needed = np.full(count, NEVER)
    for state in range(START, count):
        row = moves(automaton, state)
        for token_class in classes:
            table[state, token_class] = row[token_class]
        needed[state] = state_info(automaton)[state, NEEDED]
    return table, needed


def has_every_term(automaton: Automaton, state: int) -> bool:
    return bool(state_info(automaton)[state, BANK] >= bank_count(automaton) - 2)


def make_exact(automaton: Automaton, whole_characters: bool = False) -> bool:
    """Replace the bound on what states need by the truth, and offer every token that lowers it.

    The bound knows nothing of bans, or of what must stand between two terms. After this, a beam
    of 1 finds an output whenever there is one. Returns False if there are too many states.

    There are if tokens split characters, as every start of one is a state. `whole_characters` then
    bars such tokens for good, except for the terms' own pieces.
    """
    phrases, letters = automaton.phrases, automaton.letters
    classes = np.arange(len(phrases.example))
    if len(letters.every):
        if not whole_characters:
            return False
        stray_bytes = np.append(0, letters.kinds == BYTE).cumsum()[letters.starts]
        classes = np.union1d(classes[np.diff(stray_bytes)[phrases.example] == 0], phrases.offers)
    table, bound = explore(automaton, classes, STATE_BUDGET)
    if not len(table):
        return False
    needed = np.where(bound == 0, 0, NEVER)
    while (needed != (nearer := np.minimum(needed, 1 + needed[table].min(1)))).any():
        needed = nearer
        check_stop()
    _set_needed(automaton, table, needed, needed[table] < needed[:, None])
    return True


@interpretable
def _set_needed(
    automaton: Automaton, table: Moves, needed: Ints, lowers: NDArray[np.bool_]
) -> None:
    for state in range(START, len(needed)):
        state_info(automaton)[state, NEEDED] = needed[state]
        automaton.offers[state] = np.flatnonzero(lowers[state])
        automaton.moves[state] = table[state]
