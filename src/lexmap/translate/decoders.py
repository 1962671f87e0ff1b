"""Running a search on one batch of encoded sentences, by the ability that it needs."""

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from lexmap.constraints.automaton import build, make_exact, needed_at_start
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.lattice.graph import Lattice
from lexmap.models.abilities import Loaded
from lexmap.models.routes import like_gpu
from lexmap.records import Hypothesis
from lexmap.search.base import Search
from lexmap.search.problems import LatticeProblem, Problem
from lexmap.search.room import is_loop

Outcome = list[Hypothesis] | LexmapError
# Work that may be under way in other threads. Calling it waits for the outcomes.
Pending = Callable[[], list[Outcome]]

# A sentence that fails is tried again with so many times the room.
_MORE_ROOM = (2, 4)
_LINKS_PER_BATCH = 2**25
_USUAL_SOURCE = 64  # A prefix of a longer source takes more memory.


class Request(NamedTuple):
    source: list[int]
    constraints: Constraints
    term_pieces: int  # How many pieces the required terms usually take, or the fewest words.


@dataclass(frozen=True)
class Decoder:
    """A model with a search that is handed its network.

    With `stretches`, an output may outgrow its usual room. The tokens of each best output that is
    cut all the same are added to `cut`.
    """

    model: Loaded
    search: Search
    options: Any
    stretches: bool = False
    cut: list[list[str]] = field(default_factory=list)

    @property
    def overlaps(self) -> bool:
        """Whether its searches can run on the CPU while the device goes on to the next batch."""
        return False

    def cost(self, request: Request, longest: Request) -> float:
        """The share of a batch's memory that a sentence takes, in a batch with `longest`."""
        prefixes = self.search.prefixes(self.options, request.term_pieces)
        length = max(1, len(longest.source) / _USUAL_SOURCE)
        return length * prefixes / self.model.network.prefixes_per_batch

    def start(self, requests: Sequence[Request], pool: Executor | None) -> Pending:
        outcomes = self._first_try(requests, pool)
        return lambda: list(map(self._with_more_room, requests, outcomes))

    def _with_more_room(self, request: Request, outcome: Outcome) -> Outcome:
        for scale in _MORE_ROOM:
            if isinstance(outcome, Infeasible):
                outcome = self._alone(request, scale)
        return outcome

    def _first_try(self, requests: Sequence[Request], pool: Executor | None) -> Any:
        if self.model.network.in_threads:
            return (pool.map if pool else map)(self._alone, requests)
        if self.search.batched:
            with contextlib.suppress(LexmapError):  # One at a time shows whose error it is.
                return self._together(requests, 1)
        return list(map(self._alone, requests))

    def _alone(self, request: Request, scale: int = 1) -> Outcome:
        try:
            return self._together([request], scale)[0]
        except LexmapError as error:
            return error

    @torch.inference_mode()
    def _together(self, requests: Sequence[Request], scale: int) -> list[Outcome]:
        problems = [self._problem(request, scale) for request in requests]
        run, options = self.search.run, self.options
        found = run(problems, options) if self.search.batched else [run(problems[0], options)]
        for problem, each in zip(problems, found, strict=True):
            if self.stretches and each and _is_cut(problem, each[0].tokens):
                self.cut.append(each[0].tokens)
        return [each or _nothing_found(p) for each, p in zip(found, problems, strict=True)]

    def _problem(self, request: Request, scale: int) -> Problem:
        (source, constraints, term_pieces), network = request, self.model.network
        room = scale * (2 * len(source) + 10 + term_pieces)
        limit = min(room, network.settings.max_target_length - 2)
        vocabulary = self.model.target.vocabulary
        automaton = build(constraints, vocabulary)
        last_try = scale == _MORE_ROOM[-1]
        # A ban can lead a narrow beam into a dead end, unless it is known as one.
        if scale > 1 and needed_at_start(automaton) <= limit:
            make_exact(automaton, whole_characters=last_try)
        most = network.settings.max_target_length - 2 if self.stretches else 0
        return Problem(network, source, vocabulary, constraints, automaton, limit, last_try, most)


def _is_cut(problem: Problem, tokens: Sequence[str]) -> bool:
    return len(tokens) >= problem.most or (len(tokens) >= problem.limit and is_loop(tokens))


def _nothing_found(problem: Problem) -> Infeasible:
    if needed_at_start(problem.automaton) > problem.limit:
        return Infeasible(f"no output of up to {problem.limit} tokens can meet the constraints")
    return Infeasible(f"found no output of up to {problem.limit} tokens that meets the constraints")


class LatticeDecoder(Decoder):
    """A model with a search that is handed its lattices."""

    @property
    def overlaps(self) -> bool:
        return like_gpu(self.model.network.device)

    def cost(self, request: Request, longest: Request) -> float:
        return self.model.network.links_for(len(longest.source)) / _LINKS_PER_BATCH

    def _first_try(self, requests: Sequence[Request], pool: Executor | None) -> Any:
        graphs = lattices(self.model, requests)
        if self.overlaps and self.search.prefetch:
            # Asked later, these would queue on the device behind the next batch's forward pass.
            for request, graph in zip(requests, graphs, strict=True):
                with contextlib.suppress(LexmapError):  # The search meets it again, and reports it.
                    self.search.prefetch(_lattice_problem(request, graph()), self.options)
        return (pool.map if pool else map)(self._searched, requests, graphs)

    def _alone(self, request: Request, scale: int = 1) -> Outcome:
        return self._searched(request, *lattices(self.model, [request], scale))

    def _searched(self, request: Request, graph: Callable[[], Lattice]) -> Outcome:
        try:
            found = self.search.run(_lattice_problem(request, graph()), self.options)
        except LexmapError as error:
            return error
        return found or Infeasible("found no path through the graph that meets the constraints")


def _lattice_problem(request: Request, lattice: Lattice) -> LatticeProblem:
    constraints = request.constraints
    return LatticeProblem(lattice, constraints, build(constraints, lattice.vocabulary))


def lattices(
    model: Loaded, requests: Sequence[Request], scale: int = 1
) -> list[Callable[[], Lattice]]:
    """A graph is enlarged if the terms would leave less than a vertex for each source piece."""
    network, sizes = model.network, []
    for source, _, term_pieces in requests:
        size = scale * max(network.vertices(len(source)), len(source) + term_pieces + 2)
        sizes.append(min(size, network.settings.max_target_length))
    return network.lattices(model.target.vocabulary, [each.source for each in requests], sizes)


def decoder_for(model: Loaded, search: Search, options: Any, stretches: bool) -> Decoder:
    kind = LatticeDecoder if search.needs == "lattice" else Decoder
    return kind(model, search, options, stretches)
