"""The Transformer's opinion of other systems' hypotheses."""

import torch

from lexmap.models.folder import Model
from lexmap.models.tensors import source_tensor, target_tensor
from lexmap.models.transformer import Transformer
from lexmap.records import NBest
from lexmap.text.normalize import normalize


@torch.inference_mode()
def transformer_logprobs(model: Model, nbest: NBest) -> list[float]:
    """log P(hypothesis | source) for each hypothesis, which must be in this model's pieces."""
    network, ids = model.network, model.target.vocabulary.ids
    if not isinstance(network, Transformer):
        raise TypeError("only a Transformer rescores")
    if not nbest.hypotheses:
        return []
    source = source_tensor([model.source.encode(normalize(nbest.example.source))], network.device)
    targets = [[ids[token] for token in found.tokens] for found in nbest.hypotheses]
    return network.target_logprobs(source, target_tensor(targets, network.device)).tolist()
