"""Each kind of model with its searches, for one batch of encoded sentences."""

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cache, partial
from typing import NamedTuple

import torch

from lexmap.constraints.automaton import Automaton, build, make_exact, owed_at_start
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.lattice.graph import Lattice
from lexmap.models.dat.network import DAT
from lexmap.models.device_lattice import DeviceLattice
from lexmap.models.huggingface.network import HubNetwork
from lexmap.models.tensors import index_tensor, source_tensor
from lexmap.models.transformer.network import Transformer
from lexmap.records import Hypothesis
from lexmap.search.decode import search_lattice
from lexmap.search.grid.search import grid_search
from lexmap.search.lexmap.passes import questions
from lexmap.search.sample.left_to_right import sample_search
from lexmap.search.settings import Search
from lexmap.search.stutter import bar_for
from lexmap.text.vocabulary import Vocabulary

Outcome = list[Hypothesis] | LexmapError
# Work that may be under way in other threads. Calling it waits for the outcomes.
Pending = Callable[[], list[Outcome]]

# A sentence that fails is tried this many times in all, with twice the room each time.
_TRIES = 3


class Request(NamedTuple):
    source: list[int]
    constraints: Constraints
    term_pieces: int  # How many pieces the required terms usually take.


def start_dat(
    network: DAT,
    vocabulary: Vocabulary,
    requests: Sequence[Request],
    settings: Search,
    pool: Executor | None,
) -> Pending:
    def search(request: Request, lattice: Callable[[], Lattice]) -> Outcome:
        try:
            return search_lattice(lattice(), request.constraints, settings)
        except LexmapError as error:
            return error

    def again(request: Request, scale: int) -> Outcome:
        return search(request, *lattices(network, vocabulary, [request], scale))

    graphs = lattices(network, vocabulary, requests)
    if stays_on_device(network) and settings.search == "lexmap":
        # Asked later, these would queue on the device behind the next batch's forward pass.
        for request, graph in zip(requests, graphs, strict=True):
            with contextlib.suppress(LexmapError):  # The search meets it again, and reports it.
                lattice = graph()
                assert isinstance(lattice, DeviceLattice)
                lattice.fetch(
                    *questions(build(request.constraints, vocabulary), vocabulary, settings)
                )
    outcomes = (pool.map if pool else map)(search, requests, graphs)
    return lambda: [_with_more_room(again, *each) for each in zip(requests, outcomes, strict=True)]


def stays_on_device(network: DAT) -> bool:
    return network.device.type != "cpu"


def lattices(
    network: DAT, vocabulary: Vocabulary, requests: Sequence[Request], scale: int = 1
) -> list[Callable[[], Lattice]]:
    """Each sentence's graph, made when called: a whole batch's word probabilities are large.

    A graph is enlarged if the terms would leave less than a vertex for each source piece.
    """
    shape, sizes = network.settings, []
    for source, _, term_pieces in requests:
        usual = shape.vertices(len(source))
        sizes.append(
            min(scale * max(usual, len(source) + term_pieces + 2), shape.max_target_length)
        )

    if compiled := network.compiled:

        def alone(source: list[int], size: int) -> Lattice:
            return Lattice(vocabulary, *compiled.graph(source, size, shape.copy_source))

        return [partial(alone, r.source, size) for r, size in zip(requests, sizes, strict=True)]

    with torch.inference_mode():
        sources = source_tensor([request.source for request in requests], network.device)
        states, on_device = network(sources, index_tensor(sizes, network.device))
        links = on_device.cpu().numpy()

    def maker(b: int, size: int) -> Callable[[], Lattice]:
        words = torch.inference_mode()(lambda: network.word_logprobs(states[b, :size]))
        if stays_on_device(network):
            return cache(lambda: DeviceLattice(vocabulary, words, links[b, :size, :size]))
        return lambda: Lattice(vocabulary, words().numpy(), links[b, :size, :size])

    return [maker(b, size) for b, size in enumerate(sizes)]


def start_transformer(
    network: Transformer | HubNetwork,
    vocabulary: Vocabulary,
    requests: Sequence[Request],
    settings: Search,
    pool: Executor | None,
) -> Pending:
    @torch.inference_mode()
    def attempt(batch: Sequence[Request], scale: int) -> list[Outcome]:
        longest = network.settings.max_target_length - 2
        limits = [min(longest, scale * (2 * len(r.source) + 10 + r.term_pieces)) for r in batch]
        automata = [build(request.constraints, vocabulary) for request in batch]
        if scale > 1:  # A ban can lead a narrow beam into a dead end, unless it is known as one.
            for automaton in automata:
                make_exact(automaton)
        step = network.stepper([request.source for request in batch])
        barred = settings.no_stutter and scale < 2 ** (_TRIES - 1)
        bars = [bar_for(request.constraints) for request in batch] if barred else None
        search = sample_search if settings.search == "sample" else partial(grid_search, bars=bars)
        found = search(step, vocabulary, automata, limits, settings)
        return [f or _nothing_found(a, n) for f, a, n in zip(found, automata, limits, strict=True)]

    def alone(request: Request, scale: int = 1) -> Outcome:
        return attempt([request], scale)[0]

    apart = isinstance(network, Transformer) and network.compiled
    outcomes = (pool.map if pool else map)(alone, requests) if apart else attempt(requests, 1)
    return lambda: [_with_more_room(alone, *each) for each in zip(requests, outcomes, strict=True)]


def _nothing_found(automaton: Automaton, limit: int) -> Infeasible:
    if owed_at_start(automaton) > limit:
        return Infeasible(f"no output of up to {limit} tokens can meet the constraints")
    return Infeasible(f"found no output of up to {limit} tokens that meets the constraints")


def _with_more_room(
    again: Callable[[Request, int], Outcome], request: Request, outcome: Outcome
) -> Outcome:
    for doubling in range(1, _TRIES):
        if isinstance(outcome, Infeasible):
            outcome = again(request, 2**doubling)
    return outcome
