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
from lexmap.search.decode import checked
from lexmap.text.normalize import normalize
from lexmap.translate.decoders import Outcome, Request, decode_with_dat, decode_with_transformer
from lexmap.translate.surface import final_hypotheses, search_constraints

# A Transformer's cache grows with its prefixes, so wide searches get smaller batches. Hugging
# Face's also holds a copy of the source for each prefix.
_PREFIXES_PER_BATCH = 2048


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

    network, vocabulary = model.network, model.target.vocabulary
    most = _PREFIXES_PER_BATCH // (8 if isinstance(network, HubNetwork) else 1)
    waiting = sorted(requests, key=lambda i: len(requests[i].source))
    while waiting:
        places: list[int] = []
        prefixes = 0
        while waiting and len(places) < batch_size and prefixes < most:
            places.append(waiting.pop())
            lanes = requests[places[-1]].term_pieces + 1 if settings.search == "gbs" else 1
            prefixes += settings.beam * lanes if model.kind == "ar" else 0
        batch = [requests[i] for i in places]
        if isinstance(network, DAT):
            found = decode_with_dat(network, vocabulary, batch, settings)
        else:
            found = decode_with_transformer(network, vocabulary, batch, settings)
        for i, outcome in zip(places, found, strict=True):
            if not isinstance(outcome, LexmapError):
                outcome = final_hypotheses(model, outcome, asked[i]) or Infeasible(
                    "no output that was found meets the constraints once it is detokenised"
                )
            outcomes[i] = outcome
    return outcomes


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
