"""Raw sentences to hypotheses, in batches, where one sentence's fault costs no other its result."""

from collections.abc import Sequence

from lexmap.config.decoding import Search
from lexmap.constraints.phrases import usual_length
from lexmap.constraints.spelling import speller_of
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.models.dat import DAT
from lexmap.models.hub import HubNetwork
from lexmap.models.loading import AnyModel
from lexmap.models.tensors import is_out_of_memory
from lexmap.search.decode import checked
from lexmap.text.normalize import normalize
from lexmap.translate.decoders import Outcome, Request, decode_with_dat, decode_with_transformer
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

    waiting = sorted(requests, key=lambda i: len(requests[i].source))
    while waiting:
        places = [waiting.pop()]
        room = 1 - _cost(model, requests[places[0]], settings)
        while waiting and len(places) < batch_size and room > 0:
            places.append(waiting.pop())
            # A DAT's graphs are all padded to the size of the first.
            room -= _cost(model, requests[places[0 if model.kind == "dat" else -1]], settings)
        found = _decode(model, [requests[i] for i in places], settings)
        for i, outcome in zip(places, found, strict=True):
            if not isinstance(outcome, LexmapError):
                outcome = final_hypotheses(model, outcome, asked[i]) or Infeasible(
                    "no output that was found meets the constraints once it is detokenised"
                )
            outcomes[i] = outcome
    return outcomes


def _cost(model: AnyModel, request: Request, settings: Search) -> float:
    """The share of a batch's memory that a sentence takes."""
    network = model.network
    if isinstance(network, DAT):
        vertices = network.settings.upsample * len(request.source) + network.settings.extra_vertices
        return network.settings.link_heads * vertices**2 / _LINKS_PER_BATCH
    prefixes = settings.beam * (request.term_pieces + 1 if settings.search == "gbs" else 1)
    return prefixes / (_HUB_PREFIXES if isinstance(network, HubNetwork) else _PREFIXES_PER_BATCH)


def _decode(model: AnyModel, batch: list[Request], settings: Search) -> list[Outcome]:
    """A batch that runs out of memory is halved."""
    network, vocabulary = model.network, model.target.vocabulary
    try:
        if isinstance(network, DAT):
            return decode_with_dat(network, vocabulary, batch, settings)
        return decode_with_transformer(network, vocabulary, batch, settings)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
    if len(batch) == 1:
        return [LexmapError("out of memory on this sentence alone; try a smaller beam")]
    half = len(batch) // 2
    return _decode(model, batch[:half], settings) + _decode(model, batch[half:], settings)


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
