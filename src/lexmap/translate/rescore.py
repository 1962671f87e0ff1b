"""The Transformer's opinion of other systems' hypotheses."""

import torch

from lexmap.models.dat import DAT
from lexmap.models.loading import AnyModel
from lexmap.records import Hypothesis, NBest
from lexmap.text.normalize import normalize


@torch.inference_mode()
def transformer_logprobs(model: AnyModel, nbest: NBest) -> list[float]:
    """log P(hypothesis | source) for each hypothesis."""
    if isinstance(model.network, DAT):
        raise TypeError("only a Transformer rescores")
    if not nbest.hypotheses:
        return []
    source = model.source.encode(normalize(nbest.example.source))
    return model.network.logprobs_of(source, [_pieces(model, found) for found in nbest.hypotheses])


def _pieces(model: AnyModel, found: Hypothesis) -> list[int]:
    """The hypothesis's own pieces if the model has them, and otherwise the model's usual ones."""
    vocabulary = model.target.vocabulary
    ids = [vocabulary.ids[token] for token in found.tokens if token in vocabulary.ids]
    if len(ids) == len(found.tokens) and vocabulary.text(ids) == found.text:
        return ids
    return model.target.encode(found.text)
