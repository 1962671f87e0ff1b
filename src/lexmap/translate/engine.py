"""Raw sentences to hypotheses, in batches, where one sentence's fault costs no other its result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

import torch

from lexmap.constraints.phrases import usual_length
from lexmap.constraints.spans import filled_up, to_search_again
from lexmap.constraints.spelling import speller_of
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError, OutOfMemory, TooLong
from lexmap.models.abilities import Loaded
from lexmap.models.tensors import is_out_of_memory
from lexmap.records import Hypothesis
from lexmap.stopping import interruptible, stoppable_pool
from lexmap.text.normalize import normalize
from lexmap.translate.decoders import Decoder, Outcome, Pending, Request
from lexmap.translate.surface import final_hypotheses, search_constraints

_report: ContextVar[Callable[[str], None]] = ContextVar("report", default=lambda source: None)


@contextmanager
def reporting(report: Callable[[str], None]) -> Iterator[None]:
    """As each sentence is finished, `report` gets its source."""
    token = _report.set(report)
    try:
        yield
    finally:
        _report.reset(token)


@interruptible()
def translate_each(
    decoder: Decoder,
    sources: Sequence[str],
    constraints: Sequence[Constraints | None],
    batch_size: int,
) -> list[Outcome]:
    """For each source, its hypotheses or its error. An empty source has no hypotheses."""
    outcomes: list[Outcome] = [[] for _ in sources]
    model, search = decoder.model, decoder.search
    requests, asked = {}, {}
    for i, (source, terms) in enumerate(zip(sources, constraints, strict=True)):
        try:
            asked[i] = search.accepted(terms)
            request = request_for(model, source, asked[i])
        except LexmapError as error:
            outcomes[i] = error
            continue
        if request.source:
            requests[i] = request

    def final(i: int, found: list[Hypothesis]) -> Outcome:
        kept = final_hypotheses(model, found, asked[i], search.checked)
        if again := to_search_again(asked[i], found, kept):
            (more,) = translate_each(decoder, [sources[i]], [again], batch_size)
            kept = kept if isinstance(more, LexmapError) else filled_up(kept, more, len(found))
        return kept or Infeasible("no output that was found meets the constraints as finished text")

    def collect(places: list[int], pending: Pending) -> None:
        for i, outcome in zip(places, pending(), strict=True):
            outcomes[i] = outcome if isinstance(outcome, LexmapError) else final(i, outcome)
            _report.get()(sources[i])

    # A batch is collected only once the next has started, so that a GPU's forward pass overlaps
    # the searches, and no core waits for a batch's last sentence.
    started: list[tuple[list[int], Pending]] = []
    with _threads(len(requests), batch_size, decoder) as pool:
        for places in _batches(decoder, requests, batch_size):
            started.append((places, _start(decoder, [requests[i] for i in places], pool)))
            if len(started) > 1:
                collect(*started.pop(0))
        for last in started:
            collect(*last)
    return outcomes


def _threads(
    sentences: int, batch_size: int, decoder: Decoder
) -> AbstractContextManager[Executor | None]:
    """As many as PyTorch may use, or none if there would be nothing to do side by side."""
    count = min(torch.get_num_threads(), sentences, batch_size)
    alone = count < 2 and not (sentences > 1 and decoder.overlaps)
    return nullcontext() if alone else stoppable_pool(count)


def _batches(
    decoder: Decoder, requests: Mapping[int, Request], batch_size: int
) -> Iterator[list[int]]:
    """The longest sentences first. Long sentences and wide searches get smaller batches."""
    waiting = sorted(requests, key=lambda i: len(requests[i].source))
    while waiting:
        places: list[int] = []
        room = 1.0
        while waiting and len(places) < batch_size and room > 0:
            places.append(waiting.pop())
            if not decoder.model.network.in_threads:
                room -= decoder.cost(requests[places[-1]], requests[places[0]])
        yield places


def _start(decoder: Decoder, batch: list[Request], pool: Executor | None) -> Pending:
    """A batch that runs out of memory, now or in its threads, is halved."""
    pending: Pending | None = None
    with _unless_out_of_memory():
        pending = decoder.start(batch, pool)

    def outcomes() -> list[Outcome]:
        with _unless_out_of_memory():
            if pending is not None:
                return pending()
        if len(batch) == 1:
            return [OutOfMemory("out of memory on this sentence alone; try a smaller beam")]
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [each for half in halves for each in _start(decoder, half, None)()]

    return outcomes


@contextmanager
def _unless_out_of_memory() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise


def request_for(model: Loaded, source: str, constraints: Constraints) -> Request:
    if not isinstance(source, str):
        raise LexmapError(f"a source must be text, not {source!r}")
    pieces, limit = model.source.encode(normalize(source)), model.network.settings.max_source_length
    if len(pieces) > limit:
        raise TooLong(
            f"the source has {len(pieces)} pieces and this model takes {limit}; "
            "cut it into shorter sentences"
        )
    if not pieces and constraints.require:
        raise LexmapError("there are required terms, but the source is empty")
    constraints = search_constraints(model, constraints.for_source(source))
    terms = usual_length(constraints, speller_of(model.target.vocabulary))
    return Request(
        pieces, constraints, max(terms, constraints.words.fewest if constraints.words else 0)
    )
