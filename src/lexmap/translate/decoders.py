"""Each kind of model with its searches, for one batch of encoded sentences."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch

from lexmap.config.decoding import Search
from lexmap.constraints.automaton import Automaton, build, make_exact, owed_at_start
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.lattice.graph import Lattice
from lexmap.models.dat import DAT
from lexmap.models.hub import HubNetwork
from lexmap.models.tensors import index_tensor, source_tensor
from lexmap.models.transformer import Transformer
from lexmap.records import Hypothesis
from lexmap.search.decode import search_lattice
from lexmap.search.grid import grid_search
from lexmap.text.vocabulary import Vocabulary

Outcome = list[Hypothesis] | LexmapError

# A sentence that fails is tried this many times in all, with twice the room each time.
_TRIES = 3


class Request(NamedTuple):
    source: list[int]
    constraints: Constraints
    term_pieces: int  # How many pieces the required terms usually take.


def decode_with_dat(
    network: DAT, vocabulary: Vocabulary, requests: Sequence[Request], settings: Search
) -> list[Outcome]:
    def search(request: Request, lattice: Callable[[], Lattice]) -> Outcome:
        try:
            return search_lattice(lattice(), request.constraints, settings)
        except LexmapError as error:
            return error

    def attempt(batch: Sequence[Request], scale: int) -> list[Outcome]:
        graphs = lattices(network, vocabulary, batch, scale)
        if len(batch) == 1 or torch.get_num_threads() == 1:
            return list(map(search, batch, graphs))
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            return list(pool.map(search, batch, graphs))

    return _with_more_room(attempt, requests)


def lattices(
    network: DAT, vocabulary: Vocabulary, requests: Sequence[Request], scale: int = 1
) -> list[Callable[[], Lattice]]:
    """Each sentence's graph, made when called: a whole batch's word probabilities are large.

    A graph is enlarged if the terms would leave less than a vertex for each source piece.
    """
    device = network.device
    lengths = index_tensor([len(request.source) for request in requests], device)
    needed = lengths + index_tensor([request.term_pieces + 2 for request in requests], device)
    sizes = scale * torch.maximum(network.graph_sizes(lengths), needed)
    sizes = sizes.clamp(max=network.settings.max_target_length)
    with torch.inference_mode():
        states, links = network(
            source_tensor([request.source for request in requests], device), sizes
        )

    def maker(b: int, size: int) -> Callable[[], Lattice]:
        @torch.inference_mode()
        def make() -> Lattice:
            words = network.word_logprobs(states[b, :size])
            return Lattice(vocabulary, words.cpu().numpy(), links[b, :size, :size].cpu().numpy())

        return make

    return [maker(b, size) for b, size in enumerate(sizes.tolist())]


@torch.inference_mode()
def decode_with_transformer(
    network: Transformer | HubNetwork,
    vocabulary: Vocabulary,
    requests: Sequence[Request],
    settings: Search,
) -> list[Outcome]:
    def attempt(batch: Sequence[Request], scale: int) -> list[Outcome]:
        longest = network.settings.max_target_length - 2
        limits = [min(longest, scale * (2 * len(r.source) + 10 + r.term_pieces)) for r in batch]
        automata = [build(request.constraints, vocabulary) for request in batch]
        if scale > 1:  # A ban can lead a narrow beam into a dead end, unless it is known as one.
            for automaton in automata:
                make_exact(automaton)
        step = network.stepper([request.source for request in batch])
        found = grid_search(step, vocabulary, automata, limits, settings)
        return [f or _nothing_found(a, n) for f, a, n in zip(found, automata, limits, strict=True)]

    return _with_more_room(attempt, requests)


def _nothing_found(automaton: Automaton, limit: int) -> Infeasible:
    if owed_at_start(automaton) > limit:
        return Infeasible(f"no output of up to {limit} tokens can meet the constraints")
    return Infeasible(f"found no output of up to {limit} tokens that meets the constraints")


def _with_more_room(
    attempt: Callable[[Sequence[Request], int], list[Outcome]], requests: Sequence[Request]
) -> list[Outcome]:
    outcomes = attempt(requests, 1)
    for i, request in enumerate(requests):
        for doubling in range(1, _TRIES):
            if isinstance(outcomes[i], Infeasible):
                (outcomes[i],) = attempt([request], 2**doubling)
    return outcomes
