"""Keeping a left-to-right search from the tokens that its model bars, unless a term needs them.

A barred token is let through only where it writes more of a required term. The prefix is then held
to that term: it may not give up what it has written of it. Other tokens keep their probabilities.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from lexmap.constraints.automaton import BANK, START, Automaton, state_info
from lexmap.lattice.sums import Ints
from lexmap.models.barred import Barred
from lexmap.models.stepper import Step, Stepper
from lexmap.search.problems import Problem
from lexmap.search.successors import Successors

Extend = Callable[[Ints, Ints], NDArray[np.floating]]


def stepper_for(problems: Sequence[Problem]) -> Step:
    """Starts decoding a batch, with all barred tokens at a probability of 0."""
    network, eos = problems[0].network, problems[0].vocabulary.eos
    step = network.stepper([problem.source for problem in problems])
    if not network.barred:
        return step
    return _Barring(step, [_Rules(network.barred, each.automaton, eos) for each in problems])


def barring(extend: Extend, barred: Barred | None, automaton: Automaton, eos: int) -> Extend:
    """The same for a `PrefixTree`'s `extend`."""
    if not barred:
        return extend
    rules = _Rules(barred, automaton, eos)
    nodes: list[_Prefix] = []

    def extended(parents: Ints, tokens: Ints) -> NDArray[np.floating]:
        pairs = zip(parents.tolist(), tokens.tolist(), strict=True)
        new = [
            nodes[parent].then(token) if parent >= 0 else _Prefix(rules) for parent, token in pairs
        ]
        nodes.extend(new)
        return np.where([each.closed() for each in new], -np.inf, extend(parents, tokens))

    return extended


class _Rules:
    """What one sentence's prefixes share."""

    def __init__(self, barred: Barred, automaton: Automaton, eos: int) -> None:
        self.barred, self.automaton, self.eos = barred, automaton, eos
        self.successors = Successors(automaton, eos)
        self.in_terms = np.unique(automaton.phrases.example[automaton.phrases.offers])

    def progress(self, states: Ints) -> Ints:
        """How many of the terms' pieces each state has behind it."""
        return state_info(self.automaton)[states, BANK] // 2


class _Prefix(NamedTuple):
    rules: _Rules
    written: tuple[int, ...] = ()
    state: int = START
    least: int = 0  # Its progress after the last barred token that it was let to write.

    def then(self, token: int) -> "_Prefix":
        rules, state = self.rules, self.rules.successors.after(self.state, token)
        needed = token in rules.barred.after(self.written)
        least = int(rules.progress(np.array(state))) if needed else self.least
        return _Prefix(rules, (*self.written, token), state, least)

    def closed(self) -> NDArray[np.bool_]:
        """For each token, whether it may not come next."""
        rules = self.rules
        class_of = rules.automaton.phrases.class_of
        closed = np.zeros(len(class_of), bool)
        closed[rules.barred.after(self.written)] = True
        if len(rules.in_terms):
            reached = rules.progress(rules.successors.by_class(self.state))
            gains = reached[class_of[rules.in_terms]] > rules.progress(np.array(self.state))
            closed[rules.in_terms[gains]] = False
            if self.least:
                gives_up = (reached < self.least)[class_of]
                gives_up[rules.eos] = False
                closed |= gives_up
        return closed


class _Barring(Stepper):
    def __init__(self, inner: Stepper, rules: Sequence[_Rules]) -> None:
        self._inner, self._prefixes = inner, list(map(_Prefix, rules))
        self._started = False

    def logprobs(self, parents: Ints, tokens: Ints) -> torch.Tensor:
        before = [self._prefixes[parent] for parent in parents.tolist()]
        self._prefixes = (
            list(map(_Prefix.then, before, tokens.tolist())) if self._started else before
        )
        self._started = True
        logprobs = self._inner.logprobs(parents, tokens)
        closed = torch.from_numpy(np.array([prefix.closed() for prefix in self._prefixes]))
        return logprobs.masked_fill_(closed.to(logprobs.device), -torch.inf)
