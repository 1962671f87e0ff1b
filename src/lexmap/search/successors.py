"""Which tokens a left-to-right search may write next, for searches that weigh every token."""

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import DEAD, OWED, Automaton, advance, facts
from lexmap.jit import compiled
from lexmap.lattice.sums import Ints


class Successors:
    def __init__(self, automaton: Automaton, eos: int) -> None:
        self._automaton, self._eos = automaton, eos
        self._class_of = automaton.phrases.class_of.astype(np.intp)
        self._known: dict[int, tuple[Ints, Ints, bool]] = {}

    def _of(self, state: int) -> tuple[Ints, Ints, bool]:
        if state not in self._known:
            self._known[state] = _successors(self._automaton, state)
        return self._known[state]

    def after(self, state: int, token: int) -> int:
        return int(self._of(state)[0][self._class_of[token]])

    def accepts(self, state: int) -> bool:
        return self._of(state)[2]

    def follow(self, states: Ints, tokens: Ints) -> tuple[Ints, Ints]:
        """The state after each token, and the fewest tokens that it may still owe."""
        after, owed, classes = np.empty_like(tokens), np.empty_like(tokens), self._class_of[tokens]
        for state in np.flatnonzero(np.bincount(states)).tolist():
            own, (by_class, owed_by_class, _) = states == state, self._of(state)
            after[own], owed[own] = by_class[classes[own]], owed_by_class[classes[own]]
        return after, owed

    def allowed(self, state: int, room: int) -> NDArray[np.bool_]:
        """For each token: whether it breaks no rule, and it and all that is owed fit in `room`.

        The end token takes no room, and is allowed where the constraints are met.
        """
        after, owed, accepts = self._of(state)
        allowed = ((after != DEAD) & (owed < room))[self._class_of]
        allowed[self._eos] = accepts
        return allowed


@compiled
def _successors(automaton: Automaton, state: int) -> tuple[Ints, Ints, bool]:
    """The state after each class and what it owes, and whether `state` itself accepts."""
    count = len(automaton.phrases.example)
    after, owed = np.empty(count, np.int64), np.empty(count, np.int64)
    for token_class in range(count):
        after[token_class] = advance(automaton, state, token_class)
        owed[token_class] = facts(automaton)[after[token_class], OWED]
    return after, owed, facts(automaton)[state, OWED] == 0
