"""The autoregressive Transformer, and its cached decoding."""

from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from lexmap.lattice.graph import top_words
from lexmap.models.history import CopiedHistory, History, SharedHistory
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
        history = SharedHistory if memory.device.type == "cpu" else CopiedHistory
        self._histories: list[History] = [history(layer.self_attention) for layer in self._layers]
        self._length = 0

    def __call__(
        self, parents: Indices, tokens: Indices, asked: Indices, top: int
    ) -> tuple[Indices, NDArray[np.floating]]:
        logprobs = self.logprobs(parents, tokens)
        asked_ids = index_tensor(asked, logprobs.device)
        answers = logprobs.gather(1, asked_ids)
        best, values = _top(
            logprobs.scatter_(1, asked_ids, -torch.inf), min(top, logprobs.shape[1])
        )
        return np.hstack([asked, best]), np.hstack([answers.cpu().numpy(), values])

    def logprobs(self, parents: Indices, tokens: Indices) -> Tensor:
        """Append `tokens` to the last call's prefixes `parents`; return [R, vocabulary]."""
        model, device = self._model, self._model.device
        slots, widest = self._group(self._sentences[parents])
        rows = index_tensor(parents, device)
        x = model.decoder.embed(index_tensor(tokens, device)[:, None], self._length)[:, 0]  # [R, D]
        self._length += 1
        for i, layer in enumerate(self._layers):
            attention, normed = layer.self_attention, layer.around_self.enter(x)
            queries, keys_values = attention.query(normed), attention.key_value(normed)
            mixed = self._histories[i].attend(rows, queries, keys_values)
            x = layer.around_self.leave(x, attention.output(mixed))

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


def _top(logprobs: Tensor, count: int) -> tuple[Indices, NDArray[np.floating]]:
    if logprobs.device.type == "cpu":  # There, torch's topk takes as long as the whole model.
        return top_words(logprobs.numpy(), np.ones(logprobs.shape[1], bool), count)
    values, tokens = logprobs.topk(count)
    return tokens.cpu().numpy(), values.cpu().numpy()
