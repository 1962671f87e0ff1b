"""The most probable output, by depth-first search with a lower bound (Stahlberg and Byrne 2019).

A prefix is dropped once no output that starts with it can beat the best output so far. When no
prefix is left, that output is proved the most probable one that meets the constraints.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import DEAD, START, Automaton
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.search.beams import hypothesis
from lexmap.search.successors import Successors
from lexmap.text.vocabulary import Vocabulary

# Prefixes that are scored in one call, which costs little more than scoring one.
_TOGETHER = 32

# A prefix that waits to be scored: the node `parent` with `token` added.
_WAITING = np.dtype(
    [("bound", float), ("parent", int), ("token", int), ("state", int), ("length", int)]
)


class Tree(Protocol):
    def __call__(self, parents: Ints, tokens: Ints, states: Ints, bounds: Floats) -> Floats:
        """Make a node for each row: node `parents[r]` with `tokens[r]` added, in `states[r]`.

        Nodes are numbered from 0 in the order made. The root has the parent -1 and writes `<s>`.
        Returns [rows, vocabulary]: at least the log-probability of any one output that goes on
        with that token, and exactly that for the end token. `bounds` are the rows' own such values.
        """


class Optimum(NamedTuple):
    """The best output found, whether none is better, and how many prefixes were scored."""

    best: Hypothesis | None
    proved: bool
    prefixes: int


def left_to_right(extend: Callable[[Ints, Ints], NDArray[np.floating]]) -> Tree:
    """`extend(parents, tokens)` gives next tokens' log-probabilities. No token adds probability."""
    return lambda parents, tokens, states, bounds: bounds[:, None] + extend(parents, tokens)


def depth_first(
    tree: Tree,
    vocabulary: Vocabulary,
    automaton: Automaton,
    limit: int,
    budget: int,
    known: Hypothesis | None = None,
) -> Optimum:
    """Search the outputs of up to `limit` tokens, scoring at most `budget` prefixes.

    `known` is an output to beat, with its true `logprob`. The better it is, the less is searched.
    """
    successors, eos = Successors(automaton, vocabulary.eos), vocabulary.eos
    floor, last = known.logprob if known else -np.inf, None
    stack = [np.array([(0.0, -1, vocabulary.bos, START, 0)], _WAITING)]
    parents: list[int] = []
    tokens: list[int] = []
    while len(rows := _pop(stack, floor, min(_TOGETHER, budget - len(parents)))):
        first = len(parents)
        parents += rows["parent"].tolist()
        tokens += rows["token"].tolist()
        bounds = tree(*(rows[field].copy() for field in ("parent", "token", "state", "bound")))
        for r in np.flatnonzero(bounds[:, eos] > floor).tolist():
            if bounds[r, eos] > floor and successors.accepts(int(rows["state"][r])):
                floor, last = float(bounds[r, eos]), first + r
        children = _children(rows, first, bounds, floor, successors, limit)
        # No more than the budget can be scored, and one beyond it shows that some were left.
        stack.append(_best(children, budget - len(parents) + 1))

    proved = not len(_pop(stack, floor, 1))
    if last is None:
        return Optimum(known, proved, len(parents))
    ids = []
    while parents[last] >= 0:
        ids.append(tokens[last])
        last = parents[last]
    return Optimum(hypothesis(vocabulary, ids[::-1], floor, 0), proved, len(parents))


def _pop(stack: list[NDArray[np.void]], floor: float, count: int) -> NDArray[np.void]:
    """Up to `count` of the newest prefixes that can still beat `floor`, best first."""
    taken = [np.empty(0, _WAITING)]
    while stack and count:
        waiting = stack.pop()
        head = waiting[:count]
        taken.append(head[head["bound"] > floor])
        if len(taken[-1]) == count:
            stack.append(waiting[count:])
        count -= len(taken[-1])
    return np.concatenate(taken)


def _children(
    rows: NDArray[np.void],
    first: int,
    bounds: Floats,
    floor: float,
    successors: Successors,
    limit: int,
) -> NDArray[np.void]:
    """The extensions of `rows` that are allowed and can beat `floor`."""
    places = np.flatnonzero(bounds > floor)
    origins, tokens = np.divmod(places, bounds.shape[1])
    children = np.empty(len(places), _WAITING)
    children["bound"], children["parent"] = bounds[origins, tokens], first + origins
    children["token"], children["length"] = tokens, rows["length"][origins] + 1
    children["state"], needed = successors.follow(rows["state"][origins], tokens)
    return children[(children["state"] != DEAD) & (children["length"] + needed <= limit)]


def _best(waiting: NDArray[np.void], count: int) -> NDArray[np.void]:
    if len(waiting) > count:
        waiting = waiting[np.argpartition(-waiting["bound"], count)[:count]]
    return waiting[np.argsort(-waiting["bound"], kind="stable")]
