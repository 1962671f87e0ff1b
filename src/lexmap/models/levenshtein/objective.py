"""Imitation learning: each head sees a draft such as it will meet, and learns the expert's edit."""

import torch
from torch import Tensor
from torch.nn import functional as F

from lexmap.models.levenshtein.expert import common, gaps
from lexmap.models.objective import Objective
from lexmap.text.vocabulary import BOS, EOS, PAD, UNK

# The share of drafts that have no token yet, as at the start of a search without terms.
_EMPTY = 0.2


class LevenshteinObjective(Objective):
    validation_search = "refine"

    def loss(self, source: Tensor, target: Tensor, update: int | None) -> Tensor:
        """Words for a target with holes, deletions from that filling, and insertions."""
        network, memory = self.network, self.network.encode(source)
        # Validation makes the same holes each time.
        seeded = torch.Generator(target.device).manual_seed(1) if update is None else None
        draws = torch.rand(len(target), target.shape[1] + 2, generator=seeded, device=target.device)
        inner = (target != PAD) & (target != BOS) & (target != EOS)
        hidden = inner & (draws[:, 2:] * (1 - _EMPTY) < draws[:, :1])

        states = network(source, memory, target.masked_fill(hidden, UNK))[hidden]
        logits = F.linear(states, network.output.weight).float()
        smoothing = 0.0 if update is None else self.recipe.label_smoothing
        words = F.cross_entropy(logits, target[hidden], reduction="none", label_smoothing=smoothing)
        words = words.new_zeros(target.shape).masked_scatter(hidden, words)

        filled = target.masked_scatter(hidden, logits[:, UNK + 1 :].argmax(1) + UNK + 1)
        kept, found = common(filled, target)
        odds = network.deletion_odds(network(source, memory, filled))
        deletions = F.binary_cross_entropy_with_logits(odds, (~kept).float(), reduction="none")

        # Half of the drafts have the random holes, and half those that the expert's deletions left.
        shown = torch.where(draws[:, 1:2] < 0.5, ~hidden & (target != PAD), found)
        draft, missing = gaps(target, shown)
        logprobs = network.insertion_logprobs(network(source, memory, draft))
        wanted = missing.clamp(max=network.settings.max_insertion)
        insertions = -logprobs.gather(2, wanted[..., None])[..., 0] * (draft[:, 1:] != PAD)
        return words.sum(1) + (deletions * inner).sum(1) + insertions.sum(1)

    def adjust_gradients(self) -> None:
        self.network.zero_key_bias_gradients()
