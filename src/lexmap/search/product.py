"""A lattice crossed with the automaton: sums over every output that meets the constraints.

    leaving[s, q]  = log sum_{j > s} exp(links[s, j] + entering[j, q])
    entering[s, q] = log sum_c exp(classes[s, c] + leaving[s, table[q, c]])

The automaton is deterministic, so each (path, output) is counted once. `classes[s, c]` is the
log-probability at vertex s of the tokens of class c, which all move a state alike.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import START, STATE_BUDGET, Automaton, Moves, explore
from lexmap.constraints.ways import FREE, MAX_ASSIGNMENTS
from lexmap.errors import LexmapError
from lexmap.jit import compiled
from lexmap.lattice.graph import Lattice
from lexmap.lattice.sums import Floats, Ints
from lexmap.stopping import Stop, stoppable

# A term this many nats below the largest of a sum is lost in rounding.
_NEGLIGIBLE = 45.0


class TooManyStates(LexmapError):
    """The constraints have more states than the budget allows."""


class Product(NamedTuple):
    classes: Floats  # [S, classes]
    table: Moves  # [states, classes]
    entering: Floats  # [S, states]: what can follow from arriving at a vertex, before its word.
    leaving: Floats  # [S, states]: from having written its word.
    total: float  # The same for the whole lattice.


def cross(lattice: Lattice, automaton: Automaton, best_word: bool = False) -> Product:
    """Raises `TooManyStates` past the state budget.

    With `best_word`, each vertex writes its best word where it would sum over all. Paths are still
    summed, so the result is an upper bound on the probability of any one output.
    """
    words, phrases, vocabulary = lattice.word_logprobs, automaton.phrases, lattice.vocabulary
    classes = _class_logprobs(words, phrases.class_of, len(phrases.example), best_word)
    table, needed = _whole_table(automaton, np.flatnonzero(classes.max(0) > -np.inf))
    ends = np.where(needed == 0, float(words[-1, vocabulary.eos]), -np.inf)
    links = lattice.link_logprobs
    steps = len(table) * (links.size + classes.size)
    entering, leaving = stoppable(steps, _backward, links, classes, table, ends, best_word)
    total = float(words[0, vocabulary.bos]) + float(leaving[0, START])
    return Product(classes, table, entering, leaving, total)


def _whole_table(automaton: Automaton, classes: Ints) -> tuple[Moves, Ints]:
    # Each subset of the terms that wait for no other is a state, so some refusals need no search.
    if 2 ** int((automaton.phrases.waits_for == 0).sum()) <= STATE_BUDGET:
        table, needed = explore(automaton, classes, STATE_BUDGET)
        if len(table):
            _refuse_capped(automaton)
            return table, needed
    raise TooManyStates(
        f"exact sums and samples need every state of the constraints, and these have more than "
        f"{STATE_BUDGET:,} (about 10 unordered terms); use fewer terms or words, or order them"
    )


def _refuse_capped(automaton: Automaton) -> None:
    """A state that has dropped some of its assignments would leave outputs out of a sum."""
    terms = len(automaton.phrases.waits_for)
    if math.comb(terms, terms // 2) > MAX_ASSIGNMENTS and any(
        (state[1:, 1] == FREE).sum() >= MAX_ASSIGNMENTS for state in automaton.states
    ):
        raise TooManyStates(
            f"exact sums and samples take at most {MAX_ASSIGNMENTS} ways to assign the terms to "
            "the same words, and these terms overlap in more; use fewer terms, or ordered ones"
        )


@compiled
def _class_logprobs(
    words: NDArray[np.floating], class_of: NDArray[np.int32], count: int, best_word: bool
) -> Floats:
    classes = np.full((len(words), count), -np.inf)
    for s in range(len(words)):
        row, top, sums = words[s], classes[s], np.zeros(count)
        for token, c in enumerate(class_of):
            top[c] = max(top[c], row[token])
        if not best_word:
            for token, c in enumerate(class_of):
                if row[token] > top[c] - _NEGLIGIBLE:
                    sums[c] += np.exp(row[token] - top[c])
            for c in range(count):
                top[c] += np.log(sums[c])
    return classes


@compiled
def _backward(
    links: Floats, classes: Floats, table: Moves, ends: Floats, best_word: bool, stop: Stop
) -> tuple[Floats, Floats]:
    size, (states, count) = len(links), table.shape
    entering, leaving = np.full((size, states), -np.inf), np.full((size, states), -np.inf)
    terms = np.empty(max(size, count))
    for q in range(states):
        entering[size - 1, q] = ends[q]
    for s in range(size - 2, -1, -1):
        if stop[0]:
            break
        for q in range(START, states):
            for j in range(s + 1, size):
                terms[j - s - 1] = links[s, j] + entering[j, q]
            leaving[s, q] = _log_sum(terms, size - s - 1, False)
        for q in range(START, states):
            for c in range(count):
                terms[c] = classes[s, c] + leaving[s, table[q, c]]
            entering[s, q] = _log_sum(terms, count, best_word)
    return entering, leaving


@compiled
def _log_sum(terms: Floats, count: int, only_best: bool) -> float:
    top, total = -np.inf, 0.0
    for i in range(count):
        top = max(top, terms[i])
    if only_best or top == -np.inf:
        return top
    for i in range(count):
        if terms[i] > top - _NEGLIGIBLE:
            total += np.exp(terms[i] - top)
    return float(top + np.log(total))
