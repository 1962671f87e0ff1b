"""The negative log-probability of a text under a causal language model, and its token count."""

from collections.abc import Iterator, Sequence

import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM

from lexmap.errors import LexmapError
from lexmap.metrics.neural.candidates import Measure, Output
from lexmap.metrics.neural.pretrained import batches, load_model, load_tokenizer
from lexmap.metrics.neural.settings import Precision


def windows(ids: list[int], context: int) -> Iterator[tuple[list[int], int]]:
    """Slices that fit the model, each with the position of the first token that it scores.

    Every token but the first is scored once. After the first slice, half of each is context.
    """
    done = 1
    while done < len(ids):
        start = 0 if done == 1 else done - context // 2
        yield ids[start : start + context], done - start
        done = start + context


class LanguageModel:
    def __init__(self, checkpoint: str, precision: Precision, device: str) -> None:
        self._model = load_model(AutoModelForCausalLM, checkpoint, precision, device)
        self._tokenizer = load_tokenizer(checkpoint)
        config = self._model.config.get_text_config()
        self._context: int = getattr(config, "max_position_embeddings", None) or 2048
        # Some tokenizers name a start or end token that their model has no embedding for.
        size = self._model.get_input_embeddings().num_embeddings
        marks = [self._tokenizer.bos_token_id, self._tokenizer.eos_token_id]
        marks = [mark for mark in marks if mark is not None and mark < size]
        self._check_causal()
        if not marks:
            raise LexmapError("it has neither a start nor an end token to begin a text with")
        self._start, self._end = marks[0], marks[-1]

    @torch.inference_mode()
    def _check_causal(self) -> None:
        """transformers also loads BERT and its kin as causal, though they see what they predict."""
        first, second = (
            self._model(input_ids=torch.tensor([ids], device=self._model.device)).logits[0, 0]
            for ids in ([5, 6, 7], [5, 8, 9])
        )
        if not torch.allclose(first, second, rtol=1e-3, atol=1e-3, equal_nan=True):
            raise LexmapError("it is not a causal model: its predictions depend on later tokens")

    def _ids(self, text: str) -> list[int]:
        """An empty text is the end token alone, so that it has a probability like any other."""
        ids = self._tokenizer(
            text, add_special_tokens=False, split_special_tokens=True, verbose=False
        ).input_ids
        return [self._start, *(ids or [self._end])]

    @torch.inference_mode()
    def measure(self, candidates: Sequence[Output], batch_size: int) -> list[Measure]:
        texts = [self._ids(candidate.text) for candidate in candidates]
        parts = [
            (owner, window, first)
            for owner, ids in enumerate(texts)
            for window, first in windows(ids, self._context)
        ]
        nats = [0.0] * len(texts)
        inputs = [window for _, window, _ in parts]
        for indices, ids, mask in batches(inputs, batch_size, self._model.device):
            logits = self._model(input_ids=ids, attention_mask=mask, use_cache=False).logits
            for row, index in enumerate(indices):
                owner, window, first = parts[index]
                predicted = logits[row, first - 1 : len(window) - 1].float()  # [scored, V]
                loss = cross_entropy(predicted, ids[row, first : len(window)], reduction="sum")
                nats[owner] += loss.item()
        return [Measure(total, len(ids) - 1) for total, ids in zip(nats, texts, strict=True)]
