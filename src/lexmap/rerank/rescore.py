"""The Transformer's opinion of other systems' hypotheses."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch

from lexmap.errors import LexmapError
from lexmap.models.dat.network import DAT
from lexmap.models.loading import AnyModel
from lexmap.records import Hypothesis, NBest
from lexmap.rerank.ranking import reranked
from lexmap.rerank.settings import Rescoring
from lexmap.text.normalize import normalize

Hypotheses = Sequence[Hypothesis]

# A pass holds the whole vocabulary's probabilities at every position of so many hypotheses.
_PER_PASS = 128


def rescored(
    transformer: AnyModel, source: str, hypotheses: Hypotheses, settings: Rescoring
) -> list[Hypothesis]:
    """The distinct hypotheses, ranked by both models. `score` changes and `logprob` does not.

    Those that are too long for the Transformer are left out, unless all are.
    """
    return reranked(hypotheses, opinions(transformer, source, hypotheses), settings)


def rescored_each(
    transformer: AnyModel, sources: Sequence[str], lists: Sequence[Hypotheses], settings: Rescoring
) -> list[list[Hypothesis]]:
    """`rescored` for each source and its list, on PyTorch's number of threads."""
    evidence = opinions_of_each(transformer, sources, lists)
    return [reranked(*both, settings) for both in zip(lists, evidence, strict=True)]


def opinions_of_each(
    model: AnyModel, sources: Sequence[str], lists: Sequence[Hypotheses]
) -> list[list[tuple[float, int]]]:
    ask = partial(opinions, model)
    # PyTorch spreads one pass over the cores, and each further pass would hold its own logits.
    if len(sources) == 1 or not getattr(model.network, "compiled", None):
        return list(map(ask, sources, lists))
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        return list(pool.map(ask, sources, lists))


@torch.inference_mode()
def opinions(model: AnyModel, source: str, hypotheses: Hypotheses) -> list[tuple[float, int]]:
    """For each hypothesis: log P(hypothesis | source), and how many pieces this model cuts it into.

    What is too long for the model gets -inf.
    """
    if isinstance(model.network, DAT):
        raise LexmapError("only a Transformer rescores, and this model is a DAT")
    if not hypotheses:
        return []
    pieces, limits = model.source.encode(normalize(source)), model.network.settings
    targets = [tuple(_pieces(model, found)) for found in hypotheses]
    longest = limits.max_target_length - 2 if len(pieces) <= limits.max_source_length else -1
    fitting = [ids for ids in dict.fromkeys(targets) if len(ids) <= longest]
    logprobs: dict[tuple[int, ...], float] = {}
    for start in range(0, len(fitting), _PER_PASS):
        batch = fitting[start : start + _PER_PASS]
        scores = model.network.logprobs_of(pieces, [list(ids) for ids in batch])
        logprobs.update(zip(batch, scores, strict=True))
    return [(logprobs.get(ids, -torch.inf), len(ids)) for ids in targets]


def transformer_logprobs(model: AnyModel, nbest: NBest) -> tuple[list[float], list[int]]:
    """The `opinions` of a stored list, as two columns."""
    found = opinions(model, nbest.example.source, nbest.hypotheses)
    return [logprob for logprob, _ in found], [pieces for _, pieces in found]


def _pieces(model: AnyModel, found: Hypothesis) -> list[int]:
    """The hypothesis's own pieces if the model has them, and otherwise the model's usual ones."""
    vocabulary = model.target.vocabulary
    ids = [vocabulary.ids[token] for token in found.tokens if token in vocabulary.ids]
    if len(ids) == len(found.tokens) and vocabulary.text(ids) == found.text:
        return ids
    return model.target.encode(found.text)
