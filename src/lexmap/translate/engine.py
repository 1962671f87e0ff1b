"""Raw sentences to hypotheses, in batches, where one sentence's fault costs no other its result."""

from collections.abc import Sequence

from lexmap.config.decoding import Search
from lexmap.constraints.phrases import usual_length
from lexmap.constraints.spelling import speller_of
from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError
from lexmap.models.dat import DAT
from lexmap.models.folder import Model
from lexmap.search.decode import checked
from lexmap.text.normalize import normalize
from lexmap.translate.decoders import Outcome, Request, decode_with_dat, decode_with_transformer

# A Transformer's cache grows with its prefixes, so wide searches get smaller batches.
_PREFIXES_PER_BATCH = 2048


def translate_each(
    model: Model,
    sources: Sequence[str],
    constraints: Sequence[Constraints | None],
    settings: Search,
    batch_size: int,
) -> list[Outcome]:
    """For each source, its hypotheses or its error. An empty source has no hypotheses."""
    outcomes: list[Outcome] = [[] for _ in sources]
    requests = {}
    for i, (source, terms) in enumerate(zip(sources, constraints, strict=True)):
        try:
            request = request_for(model, source, checked(terms, settings))
        except LexmapError as error:
            outcomes[i] = error
            continue
        if request.source:
            requests[i] = request

    network, vocabulary = model.network.eval(), model.target.vocabulary
    waiting = sorted(requests, key=lambda i: len(requests[i].source))
    while waiting:
        places, prefixes = [], 0
        while waiting and len(places) < batch_size and prefixes < _PREFIXES_PER_BATCH:
            places.append(waiting.pop())
            if model.kind == "ar":
                prefixes += settings.beam * (requests[places[-1]].term_pieces + 1)
        batch = [requests[i] for i in places]
        if isinstance(network, DAT):
            found = decode_with_dat(network, vocabulary, batch, settings)
        else:
            found = decode_with_transformer(network, vocabulary, batch, settings)
        for i, outcome in zip(places, found, strict=True):
            outcomes[i] = outcome
    return outcomes


def request_for(model: Model, source: str, constraints: Constraints) -> Request:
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
    return Request(
        pieces, constraints, usual_length(constraints, speller_of(model.target.vocabulary))
    )
