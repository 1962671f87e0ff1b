"""Exact probabilities on a lattice, as the package offers them."""

import math
from collections.abc import Iterable

from lexmap.constraints.automaton import build
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.lattice.forward import exact_logprobs
from lexmap.lattice.graph import Lattice
from lexmap.search.lexmap import LEXMAP
from lexmap.search.problems import check_room
from lexmap.search.product import cross
from lexmap.stopping import interruptible


@interruptible()
def constraint_logprob(lattice: Lattice, constraints: Constraints | None = None) -> float:
    """The log of the total probability of all outputs that meet the constraints.

    It is -inf if there is none.

    Args:
        lattice: Any DAT's graph.
        constraints: Up to about 10 unordered terms, or any number of ordered ones.
    """
    vocabulary = _checked(lattice).vocabulary
    try:
        automaton = build(LEXMAP.accepted(constraints), vocabulary)
        check_room(lattice, automaton)
    except Infeasible:
        return -math.inf
    return cross(lattice, automaton).total


@interruptible()
def sequence_logprob(lattice: Lattice, tokens: Iterable[str]) -> float:
    """Eq. 1: the log-probability of an output, summed over all the paths that write it.

    Args:
        lattice: Any DAT's graph.
        tokens: As in a `Hypothesis`, without `<s>` and `</s>`. If no path writes them, it is -inf.
    """
    ids = _checked(lattice).vocabulary.ids
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise LexmapError(f"expected a list of tokens, such as hypothesis.tokens, not {tokens!r}")
    tokens = list(tokens)
    for token in tokens:
        if not isinstance(token, str) or token not in ids:
            raise LexmapError(f"{token!r} is not among the lattice's tokens")
    return exact_logprobs(lattice, [[ids[token] for token in tokens]])[0]


def _checked(lattice: Lattice) -> Lattice:
    if not isinstance(lattice, Lattice):
        raise LexmapError(f"expected a Lattice, not {type(lattice).__name__}")
    return lattice
