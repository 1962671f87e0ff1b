"""The autoregressive Transformer, and its cached decoding."""

from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from lexmap.models.layers import EncoderDecoder, Layer, key_mask
from lexmap.models.tensors import index_tensor
from lexmap.text.vocabulary import PAD

Indices = NDArray[np.int64]


class Transformer(EncoderDecoder):
    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """The states [B, T - 1, D] that predict each token of `target` after its first."""
        inputs = self.decoder.embed(target[:, :-1])
        memory = self.encode(source).expand(len(target), -1, -1)  # One source may serve all.
        return self.decoder(inputs, None, True, memory, key_mask(source))

    def loss(self, source: Tensor, target: Tensor, label_smoothing: float = 0.0) -> Tensor:
        """Cross-entropy, summed over the target tokens."""
        logits = F.linear(self(source, target), self.output.weight)
        return F.cross_entropy(
            logits.flatten(0, 1).float(),
            target[:, 1:].flatten(),
            ignore_index=PAD,
            reduction="sum",
            label_smoothing=label_smoothing,
        )

    def target_logprobs(self, source: Tensor, target: Tensor) -> Tensor:
        """log P(target | source) for each sentence."""
        wanted = target[:, 1:]
        logprobs = self.word_logprobs(self(source, target)).gather(2, wanted[..., None])[..., 0]
        return logprobs.masked_fill(wanted == PAD, 0).sum(1)


class CachedDecoder:
    """Extends many prefixes of several sentences by one token a call.

    It is the `Step` that the left-to-right searches drive. R is the number of prefixes.
    """

    def __init__(self, model: Transformer, source: Tensor) -> None:
        self._model = model
        self._layers = cast(list[Layer], list(model.decoder.layers))
        memory = model.encode(source)
        self._memory = [layer.cross_attention.key_value(memory) for layer in self._layers]
        self._memory_mask = key_mask(source)
        self._active = np.arange(len(source))  # The sentences that `_memory` still holds.
        self._sentences = self._active  # The sentence of each prefix.
        self._past = [memory.new_empty(0, len(source), 2 * memory.shape[2]) for _ in self._layers]

    def __call__(
        self, parents: Indices, tokens: Indices, asked: Indices, top: int
    ) -> tuple[Indices, NDArray[np.float32]]:
        logprobs = self.logprobs(parents, tokens)
        asked_ids = index_tensor(asked, logprobs.device)
        answers = logprobs.gather(1, asked_ids)
        others = logprobs.scatter_(1, asked_ids, -torch.inf).topk(min(top, logprobs.shape[1]))
        return (
            torch.cat([asked_ids, others.indices], 1).cpu().numpy(),
            torch.cat([answers, others.values], 1).cpu().numpy(),
        )

    def logprobs(self, parents: Indices, tokens: Indices) -> Tensor:
        """Append `tokens` to the last call's prefixes `parents`; return [R, vocabulary]."""
        model, device = self._model, self._model.device
        slots, widest = self._group(self._sentences[parents])
        rows = index_tensor(parents, device)
        length = len(self._past[0])
        x = model.decoder.embed(index_tensor(tokens, device)[:, None], length)[:, 0]  # [R, D]
        for i, layer in enumerate(self._layers):
            attention, normed = layer.self_attention, layer.around_self.enter(x)
            past = x.new_empty(length + 1, len(x), 2 * x.shape[1])  # [T, R, 2D]
            torch.index_select(self._past[i], 1, rows, out=past[:length])
            past[length] = attention.key_value(normed)
            self._past[i] = past
            mixed = attention.attend(attention.query(normed)[:, None], past.transpose(0, 1), None)
            x = layer.around_self.leave(x, attention.output(mixed[:, 0]))

            # A sentence's prefixes attend to its source together, so the source is never copied.
            attention = layer.cross_attention
            queries = x.new_zeros(len(self._active) * widest, x.shape[1])
            queries[slots] = attention.query(layer.around_cross.enter(x))
            grouped = queries.unflatten(0, (-1, widest))  # [B, widest, D]
            mixed = attention.attend(grouped, self._memory[i], self._memory_mask)
            x = layer.around_cross.leave(x, attention.output(mixed.flatten(0, 1)[slots]))
            x = layer.feed_forward(x)
        return model.word_logprobs(model.decoder.norm(x))

    def _group(self, sentences: Indices) -> tuple[Tensor, int]:
        """Forget finished sentences, and give each prefix its place in a [B, widest] grid."""
        self._sentences = sentences
        active, first, group, counts = np.unique(sentences, True, True, True)
        if len(active) < len(self._active):
            keep = index_tensor(np.searchsorted(self._active, active), self._model.device)
            self._memory = [memory[keep] for memory in self._memory]
            self._memory_mask = self._memory_mask[keep]
            self._active = active
        widest = int(counts.max())
        slots = group * widest + np.arange(len(sentences)) - first[group]
        return index_tensor(slots, self._model.device), widest
