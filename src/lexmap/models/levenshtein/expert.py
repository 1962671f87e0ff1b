"""The edits that the model imitates: the fewest deletions and insertions that give the target."""

import numpy as np
import torch
from rapidfuzz.distance import Indel
from torch import Tensor

from lexmap.models.tensors import on_device
from lexmap.text.vocabulary import PAD


def common(draft: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Which tokens of each are in a longest subsequence of both. Padding is in none."""
    kept, found = np.zeros(draft.shape, bool), np.zeros(target.shape, bool)
    for b, pair in enumerate(zip(draft.tolist(), target.tolist(), strict=True)):
        own, wanted = ([token for token in tokens if token != PAD] for tokens in pair)
        for i, j, size in Indel.editops(own, wanted).as_matching_blocks():
            kept[b, i : i + size] = found[b, j : j + size] = True
    return on_device(kept, draft.device), on_device(found, draft.device)


def gaps(target: Tensor, shown: Tensor) -> tuple[Tensor, Tensor]:
    """The draft of the target's `shown` tokens [B, T], and how many are missing after each."""
    counts = shown.sum(1, keepdim=True)
    places = (~shown).long().argsort(dim=1, stable=True)[:, : int(counts.max())]
    padding = torch.arange(places.shape[1], device=target.device) >= counts
    missing = (places.diff() - 1).masked_fill(padding[:, 1:], 0)
    return target.gather(1, places).masked_fill(padding, PAD), missing
