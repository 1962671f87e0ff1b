"""Raw sentences to hypotheses, in batches, where one sentence's fault costs no other its result."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import torch

from lexmap.constraints.phrases import usual_length
from lexmap.constraints.spelling import speller_of
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.models.dat.network import DAT
from lexmap.models.huggingface.network import HubNetwork
from lexmap.models.loading import AnyModel
from lexmap.models.tensors import is_out_of_memory
from lexmap.search.decode import checked
from lexmap.search.settings import Search
from lexmap.text.normalize import normalize
from lexmap.translate import decoders
from lexmap.translate.decoders import Outcome, Pending, Request, start_dat, start_transformer
from lexmap.translate.surface import final_hypotheses, search_constraints

# Long sentences and wide searches get smaller batches. A Hugging Face model's cache also holds a
# copy of the source for each prefix.
_LINKS_PER_BATCH, _PREFIXES_PER_BATCH, _HUB_PREFIXES = 2**25, 2048, 256


def translate_each(
    model: AnyModel,
    sources: Sequence[str],
    constraints: Sequence[Constraints | None],
    settings: Search,
    batch_size: int,
) -> list[Outcome]:
    """For each source, its hypotheses or its error. An empty source has no hypotheses."""
    outcomes: list[Outcome] = [[] for _ in sources]
    requests, asked = {}, {}
    for i, (source, terms) in enumerate(zip(sources, constraints, strict=True)):
        try:
            asked[i] = checked(terms, settings)
            request = request_for(model, source, asked[i])
        except LexmapError as error:
            outcomes[i] = error
            continue
        if request.source:
            requests[i] = request

    def collect(places: list[int], pending: Pending) -> None:
        for i, outcome in zip(places, pending(), strict=True):
            if not isinstance(outcome, LexmapError):
                outcome = final_hypotheses(model, outcome, asked[i]) or Infeasible(
                    "no output that was found meets the constraints once it is detokenised"
                )
            outcomes[i] = outcome

    # A batch is collected only once the next has started, so that a GPU's forward pass overlaps
    # the searches, and no core waits for a batch's last sentence.
    started: list[tuple[list[int], Pending]] = []
    with _threads(len(requests), batch_size, model) as pool:
        for places in _batches(model, requests, settings, batch_size):
            started.append((places, _start(model, [requests[i] for i in places], settings, pool)))
            if len(started) > 1:
                collect(*started.pop(0))
        for last in started:
            collect(*last)
    return outcomes


@contextmanager
def _threads(sentences: int, batch_size: int, model: AnyModel) -> Iterator[Executor | None]:
    """As many as PyTorch may use, or none if there would be nothing to do side by side."""
    count, network = min(torch.get_num_threads(), sentences, batch_size), model.network
    overlaps = sentences > 1 and isinstance(network, DAT) and decoders.stays_on_device(network)
    if count < 2 and not overlaps:
        yield None
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(
    model: AnyModel, requests: Mapping[int, Request], settings: Search, batch_size: int
) -> Iterator[list[int]]:
    """The longest sentences first."""
    waiting = sorted(requests, key=lambda i: len(requests[i].source))
    while waiting:
        places = [waiting.pop()]
        room = 1 - _cost(model, requests[places[0]], settings)
        while waiting and len(places) < batch_size and room > 0:
            places.append(waiting.pop())
            # A DAT's graphs are all padded to the size of the first.
            room -= _cost(model, requests[places[0 if model.kind == "dat" else -1]], settings)
        yield places


def _cost(model: AnyModel, request: Request, settings: Search) -> float:
    """The share of a batch's memory that a sentence takes."""
    network = model.network
    if not isinstance(network, HubNetwork) and network.compiled:
        return 0  # Each thread takes one sentence at a time.
    if isinstance(network, DAT):
        vertices = network.settings.vertices(len(request.source))
        return network.settings.link_heads * vertices**2 / _LINKS_PER_BATCH
    prefixes = settings.beam * (request.term_pieces + 1 if settings.search == "gbs" else 1)
    return prefixes / (_HUB_PREFIXES if isinstance(network, HubNetwork) else _PREFIXES_PER_BATCH)


def _start(
    model: AnyModel, batch: list[Request], settings: Search, pool: Executor | None
) -> Pending:
    """A batch that runs out of memory, now or in its threads, is halved."""
    network, vocabulary = model.network, model.target.vocabulary
    pending: Pending | None = None
    with _unless_out_of_memory():
        if isinstance(network, DAT):
            pending = start_dat(network, vocabulary, batch, settings, pool)
        else:
            pending = start_transformer(network, vocabulary, batch, settings, pool)

    def outcomes() -> list[Outcome]:
        with _unless_out_of_memory():
            if pending is not None:
                return pending()
        if len(batch) == 1:
            return [LexmapError("out of memory on this sentence alone; try a smaller beam")]
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [each for half in halves for each in _start(model, half, settings, None)()]

    return outcomes


@contextmanager
def _unless_out_of_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise


def request_for(model: AnyModel, source: str, constraints: Constraints) -> Request:
    if not isinstance(source, str):
        raise LexmapError(f"a source must be text, not {source!r}")
    pieces, limit = model.source.encode(normalize(source)), model.network.settings.max_source_length
    if len(pieces) > limit:
        raise LexmapError(
            f"the source has {len(pieces)} pieces and this model takes {limit}; "
            "give one sentence at a time"
        )
    if not pieces and constraints.require:
        raise LexmapError("there are required terms, but the source is empty")
    constraints = search_constraints(model, constraints)
    return Request(
        pieces, constraints, usual_length(constraints, speller_of(model.target.vocabulary))
    )
