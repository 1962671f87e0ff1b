"""A lattice read from left to right, so that every search for `step` runs on a DAT.

A prefix y stands at vertex i with a_i = P(vertex i | y). The next token v then has

    P(v | y) = sum_j (sum_i a_i l_ij) w_jv

where j is the last vertex for the end token, and any other for the rest. These multiply to Eq. 1.
They add up to less than 1 by what the graph spends on sequences that are no outputs. A step that is
less likely than 1e-308 counts as impossible.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lexmap.constraints.automaton import make_exact
from lexmap.lattice.graph import Lattice
from lexmap.models.abilities import Ids, StepNetwork
from lexmap.models.stepper import Indices, Stepper
from lexmap.records import Hypothesis
from lexmap.search.base import Search
from lexmap.search.problems import LatticeProblem, Problem, check_room


class LatticeSteps(StepNetwork):
    """The ability `step`, for the one sentence that the lattice is of."""

    def __init__(self, lattice: Lattice) -> None:
        bos, eos = lattice.vocabulary.bos, lattice.vocabulary.eos
        words = np.exp(lattice.word_logprobs, dtype=np.float64)
        self.start, end = words[0, bos], words[-1, eos]
        words[-1], words[:, eos] = 0, 0
        words[-1, eos] = end
        self.words, self.links = words, np.exp(lattice.link_logprobs)

    def stepper(self, sources: Sequence[Ids]) -> Stepper:
        return _Walk(self)


class _Walk(Stepper):
    def __init__(self, graph: LatticeSteps) -> None:
        self._graph = graph
        self._arrived: np.ndarray | None = None  # [prefixes, S]: the inner sum.

    def logprobs(self, parents: Indices, tokens: Indices) -> Tensor:
        graph = self._graph
        if self._arrived is None:
            self._arrived = np.tile(graph.start * graph.links[0], (len(parents), 1))
        else:
            standing = self._arrived[parents] * graph.words[:, tokens].T
            total = standing.sum(1, keepdims=True)
            self._arrived = standing / np.where(total > 0, total, 1) @ graph.links
        return (torch.from_numpy(self._arrived) @ torch.from_numpy(graph.words)).log_()


def run_by_steps(search: Search, given: LatticeProblem, options: Any) -> list[Hypothesis]:
    """A `search` that needs `step`, on a lattice."""
    lattice, automaton = given.lattice, given.automaton
    check_room(lattice, automaton)
    problem = Problem(
        LatticeSteps(lattice),
        [],
        lattice.vocabulary,
        given.constraints,
        automaton,
        len(lattice) - 2,
    )

    def run(own: Problem) -> list[Hypothesis]:
        return list(search.run([own], options)[0] if search.batched else search.run(own, options))

    if found := run(problem):
        return found
    make_exact(automaton, whole_characters=True)  # Then no prefix that is kept is a dead end.
    return run(replace(problem, last_try=True))
