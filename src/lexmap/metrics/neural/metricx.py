"""MetricX-23 and -24: an mT5 whose logit for one token is an error score from 0 to 25."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import MT5Config, MT5Model

from lexmap.errors import LexmapError
from lexmap.io.files import read_json
from lexmap.metrics.neural.candidates import Measure, Referenced, Translation
from lexmap.metrics.neural.pretrained import batches, load_model, load_tokenizer
from lexmap.metrics.neural.settings import Precision

SCORE_TOKEN = 250089
MAX_SCORE = 25.0
MAX_TOKENS = {23: 1024, 24: 1536}


def segments(version: int, candidate: Translation | Referenced) -> list[str]:
    """The parts of the prompt, which has a space between them."""
    source, text = f"source: {candidate.source}", f"candidate: {candidate.text}"
    reference = [f"reference: {candidate.reference}"] if isinstance(candidate, Referenced) else []
    return [source, text, *reference] if version == 24 else [text, *(reference or [source])]


def fitted(parts: Sequence[list[int]], limit: int) -> list[int]:
    """The parts in `limit` tokens. The longest lose their ends first, so none is lost whole."""
    kept = [0] * len(parts)
    for done, i in enumerate(sorted(range(len(parts)), key=lambda i: len(parts[i]))):
        kept[i] = min(len(parts[i]), (limit - sum(kept)) // (len(parts) - done))
    return [token for part, count in zip(parts, kept, strict=True) for token in part[:count]]


class _Tied(MT5Model):
    """An mT5 that scores with a row of its embeddings, rescaled as T5 does for a tied output."""

    def score_vector(self) -> torch.Tensor:
        return self.shared.weight[SCORE_TOKEN] * self.config.d_model**-0.5


class _Untied(MT5Model):
    """An mT5 with an output matrix of its own.

    transformers 5 overrides `tie_word_embeddings: false` in every mT5 config, and its own class
    for generation would put the embeddings in place of a missing matrix without a word.
    """

    def __init__(self, config: MT5Config) -> None:
        super().__init__(config)
        self.lm_head = torch.nn.Linear(config.d_model, config.vocab_size, bias=False)

    def score_vector(self) -> torch.Tensor:
        return self.lm_head.weight[SCORE_TOKEN]


class MetricX:
    def __init__(
        self, checkpoint: str, tokenizer: str, version: int, precision: Precision, device: str
    ) -> None:
        config = read_json(Path(checkpoint) / "config.json")
        if config.get("model_type") != "mt5" or config.get("vocab_size", 250112) <= SCORE_TOKEN:
            raise LexmapError("it is not an mT5 with the full vocabulary, as MetricX is")
        kind = _Tied if config.get("tie_word_embeddings", False) else _Untied
        self._model = load_model(kind, checkpoint, precision, device)
        self._tokenizer = load_tokenizer(tokenizer)
        self._version = version
        if self._tokenizer("a").input_ids[-1] != self._model.config.eos_token_id:
            raise LexmapError("its tokenizer is not mT5's: it does not end a text with </s>")

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer(text, verbose=False).input_ids[:-1]

    @torch.inference_mode()
    def measure(
        self, candidates: Sequence[Translation | Referenced], batch_size: int
    ) -> list[Measure]:
        # The limit counts a final </s>, which is dropped before padding: dropping the last column
        # of a padded batch instead would make a score depend on the others in its batch.
        limit = MAX_TOKENS[self._version] - 1
        prompts = [segments(self._version, candidate) for candidate in candidates]
        whole = [self._ids(" ".join(parts)) for parts in prompts]
        inputs = [
            ids if len(ids) <= limit else fitted(list(map(self._ids, parts)), limit)
            for ids, parts in zip(whole, prompts, strict=True)
        ]
        scores = torch.empty(len(whole))
        for indices, ids, mask in batches(inputs, batch_size, self._model.device):
            states = self._model(
                input_ids=ids,
                attention_mask=mask,
                decoder_input_ids=ids.new_zeros(len(ids), 1),
                use_cache=False,
            ).last_hidden_state[:, 0]  # [B, d]
            logits = states.float() @ self._model.score_vector().float()
            scores[indices] = logits.clamp(0, MAX_SCORE).cpu()
        pairs = zip(scores.tolist(), whole, strict=True)
        return [Measure(score, truncated=len(ids) > limit) for score, ids in pairs]
