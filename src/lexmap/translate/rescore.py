"""The Transformer's opinion of other systems' hypotheses."""

import torch

from lexmap.models.dat import DAT
from lexmap.models.loading import AnyModel
from lexmap.records import Hypothesis, NBest
from lexmap.text.normalize import normalize


@torch.inference_mode()
def transformer_logprobs(model: AnyModel, nbest: NBest) -> tuple[list[float], list[int]]:
    """For each hypothesis: log P(hypothesis | source), and how many pieces this model cuts it into.

    What is too long for the model gets -inf.
    """
    if isinstance(model.network, DAT):
        raise TypeError("only a Transformer rescores")
    source, limits = model.source.encode(normalize(nbest.example.source)), model.network.settings
    targets = [_pieces(model, found) for found in nbest.hypotheses]
    longest = limits.max_target_length - 2 if len(source) <= limits.max_source_length else -1
    fitting = [ids for ids in targets if len(ids) <= longest]
    scores = iter(model.network.logprobs_of(source, fitting) if fitting else [])
    logprobs = [next(scores) if len(ids) <= longest else -torch.inf for ids in targets]
    return logprobs, [len(ids) for ids in targets]


def _pieces(model: AnyModel, found: Hypothesis) -> list[int]:
    """The hypothesis's own pieces if the model has them, and otherwise the model's usual ones."""
    vocabulary = model.target.vocabulary
    ids = [vocabulary.ids[token] for token in found.tokens if token in vocabulary.ids]
    if len(ids) == len(found.tokens) and vocabulary.text(ids) == found.text:
        return ids
    return model.target.encode(found.text)
