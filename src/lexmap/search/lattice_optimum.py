"""A lattice's most probable output under Eq. 1, by the search of depth_first.py.

A prefix stands at many vertices at once. Its bound lets each path from there go on with its own
best words that meet the constraints, where a real output has to use the same words on all paths.
"""

import functools

import numpy as np

from lexmap.constraints.automaton import Automaton, build
from lexmap.constraints.terms import Constraints
from lexmap.lattice.forward import arrivals
from lexmap.lattice.graph import Lattice
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.search.depth_first import Optimum, depth_first
from lexmap.search.product import TooManyStates, cross

_CACHED_NUMBERS = 2**25


def lattice_optimum(
    lattice: Lattice, automaton: Automaton, budget: int, known: Hypothesis | None = None
) -> Optimum:
    """`known` is an output to beat, whose `logprob` is Eq. 1 and not LexMAP's part of it."""
    tree = _Tree(lattice, automaton)
    return depth_first(tree, lattice.vocabulary, automaton, len(lattice) - 2, budget, known)


class _Tree:
    def __init__(self, lattice: Lattice, automaton: Automaton) -> None:
        self.words, self.links = lattice.word_logprobs, lattice.link_logprobs
        self.link_probs, self.eos = np.exp(self.links), lattice.vocabulary.eos
        try:
            product = cross(lattice, automaton, best_word=True)
            self.leaving, self.table = product.leaving, product.table
        except TooManyStates:  # The bound is then that of no constraints, the same in every state.
            free = cross(lattice, build(Constraints(), lattice.vocabulary), best_word=True)
            self.leaving, self.table = free.leaving.max(1, keepdims=True), free.table[:0]
        self.class_of = automaton.phrases.class_of
        self.onward = functools.lru_cache(1 + _CACHED_NUMBERS // self.words.size)(self._onward)
        self.arrived: list[Floats] = []  # For each node: the log of its mass after one more link.

    def _onward(self, state: int) -> tuple[Floats, Floats]:
        """Each vertex's best bound in `state`, and [S, tokens]: each token's, as a share of it."""
        after = self.table[state][self.class_of] if len(self.table) else [0]
        bounds = self.words + self.leaving[:, after]
        best = bounds.max(1)
        return best, np.exp(bounds - _finite(best)[:, None])

    def __call__(self, parents: Ints, tokens: Ints, states: Ints, bounds: Floats) -> Floats:
        at_start = np.where(np.arange(len(self.links)) == 0, 0, -np.inf)
        for parent, token in zip(parents.tolist(), tokens.tolist(), strict=True):
            standing = (self.arrived[parent] if parent >= 0 else at_start) + self.words[:, token]
            self.arrived.append(arrivals(standing, self.links, self.link_probs))
        arrived = np.array(self.arrived[-len(parents) :])  # [rows, S]

        found = np.empty((len(parents), self.words.shape[1]))
        states = states if len(self.table) else np.zeros_like(states)
        for state in set(states.tolist()):
            best, shares = self.onward(state)
            weights = arrived[states == state] + best
            shift = _finite(weights.max(1, keepdims=True))
            with np.errstate(divide="ignore"):
                found[states == state] = shift + np.log(np.exp(weights - shift) @ shares)
        found[:, self.eos] = arrived[:, -1] + self.words[-1, self.eos]
        return found


def _finite(shifts: Floats) -> Floats:
    return np.where(shifts > -np.inf, shifts, 0)
