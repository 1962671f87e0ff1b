"""Hugging Face encoder-decoder models, behind the same step as our own Transformer."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from lexmap.errors import LexmapError
from lexmap.extras import install_command
from lexmap.io.files import StrPath, check_version, read_json, replacing, write_json
from lexmap.models.cpu import freeze
from lexmap.models.huggingface.tokenizer import HubSource, HubTarget, read_tokenizer
from lexmap.models.prefix_tree import PrefixTree, RecomputedTree
from lexmap.models.pretrained import Prompt
from lexmap.models.stepper import Indices, Stepper
from lexmap.models.tensors import choose_device, index_tensor

VERSION = 1
# Beside a saved model's own files, this keeps its prompt.
DESCRIPTION = "lexmap.json"

_LONGEST = 1024  # For models with relative positions, which have no limit of their own.


class Limits(NamedTuple):
    max_source_length: int
    max_target_length: int


class HubNetwork:
    def __init__(self, module: Any, start: list[int], eos: int, pad: int) -> None:
        self.module, self.start, self.eos, self.pad = module, start, eos, pad
        longest = getattr(module.config, "max_position_embeddings", None) or _LONGEST
        self.settings = Limits(longest, longest + 1 - len(start))
        renamed = "cache" in inspect.signature(module.forward).parameters  # During transformers 5.
        self.cache_argument = "cache" if renamed else "past_key_values"
        freeze(module)

    @property
    def device(self) -> torch.device:
        return self.module.device

    def logprobs_of(self, source: Sequence[int], targets: Sequence[Sequence[int]]) -> list[float]:
        """log P(target | source) for each target, one at a time, as the vocabulary may be vast."""
        totals, inputs = [], index_tensor([source], self.device)
        memory = self.module.get_encoder()(inputs)
        for ids in targets:
            whole = index_tensor([[*self.start, *ids, self.eos]], self.device)
            logits = self.module(encoder_outputs=memory, decoder_input_ids=whole[:, :-1]).logits
            logprobs = logits.log_softmax(2).gather(2, whole[:, 1:, None])
            totals.append(logprobs[0, len(self.start) - 1 :].sum().item())
        return totals

    def stepper(self, sources: Sequence[Sequence[int]]) -> Stepper:
        return _HubStepper(self, sources)

    def prefix_tree(self, source: Sequence[int]) -> PrefixTree:
        memory = self.module.get_encoder()(index_tensor([source], self.device))[0]

        def after(prefixes: Indices) -> Tensor:
            inputs = index_tensor([[*self.start[:-1], *ids] for ids in prefixes], self.device)
            sources = (memory.expand(len(inputs), -1, -1),)
            logits = self.module(encoder_outputs=sources, decoder_input_ids=inputs).logits
            return logits[:, -1].log_softmax(1, dtype=torch.float32)

        return RecomputedTree(after)


class _HubStepper(Stepper):
    def __init__(self, network: HubNetwork, sources: Sequence[Sequence[int]]) -> None:
        self._network = network
        widest = max(map(len, sources))
        padded = [[*ids, *[network.pad] * (widest - len(ids))] for ids in sources]
        self._mask = index_tensor([np.arange(widest) < len(ids) for ids in sources], network.device)
        encoder = network.module.get_encoder()
        self._memory = encoder(index_tensor(padded, network.device), attention_mask=self._mask)[0]
        self._sentences = np.arange(len(sources))  # The sentence of each prefix.
        self._cache: Any = None

    def logprobs(self, parents: Indices, tokens: Indices) -> Tensor:
        device = self._network.device
        rows, sentences = index_tensor(parents, device), self._sentences[parents]
        # What depends on the source alone is the same for all of a sentence's prefixes.
        moved = not np.array_equal(sentences, self._sentences)
        if moved:
            self._memory, self._mask = self._memory[rows], self._mask[rows]
            self._sentences = sentences
        if self._cache is None:
            inputs = index_tensor([self._network.start] * len(tokens), device)
        else:
            inputs = index_tensor(tokens, device)[:, None]
            self._cache.self_attention_cache.reorder_cache(rows)
            if moved:
                self._cache.cross_attention_cache.reorder_cache(rows)
        output = self._network.module(
            encoder_outputs=(self._memory,),
            attention_mask=self._mask,
            decoder_input_ids=inputs,
            use_cache=True,
            **{self._network.cache_argument: self._cache},
        )
        self._cache = getattr(output, self._network.cache_argument)
        return output.logits[:, -1].log_softmax(1, dtype=torch.float32)


@dataclass
class HubModel:
    network: HubNetwork
    source: HubSource
    target: HubTarget
    description: dict[str, Any]
    kind: Literal["ar"] = "ar"

    @classmethod
    def load(cls, name: str, device: str, prompt: Prompt) -> "HubModel":
        """`name` is a folder or a name on the hub. No code of the model's own is ever run."""
        stored: dict[str, Any] = {}
        if (path := Path(name, DESCRIPTION)).is_file():
            stored = read_json(path)
            check_version(stored.get("version"), VERSION, str(path))
        prompt = Prompt.parse(stored.get("prompt", {}) | prompt.given(), str(path))
        try:
            tokenizer, module = _open(name)
            source, target = read_tokenizer(tokenizer, module, prompt)
        except LexmapError as error:
            raise LexmapError(f"{name}: {error}") from None
        description = {
            "version": VERSION,
            "origin": stored.get("origin", name),
            "revision": stored.get("revision", getattr(module.config, "_commit_hash", None)),
            "prompt": prompt.given(),
            "parameters": module.num_parameters(),
        }
        module = module.to(choose_device(device)).eval()
        return cls(
            HubNetwork(module, target.start, target.vocabulary.eos, tokenizer.pad_token_id),
            source,
            target,
            description,
        )

    def save(self, folder: StrPath) -> None:
        """A folder that needs neither the hub nor the prompt again."""
        with replacing(folder) as scratch:
            self.network.module.save_pretrained(scratch)
            self.source.tokenizer.save_pretrained(scratch)
            write_json(scratch / DESCRIPTION, self.description)


def _open(name: str) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError:
        raise LexmapError(
            f"Hugging Face models need lexmap's extra: {install_command('huggingface')}"
        ) from None
    transformers.utils.logging.disable_progress_bar()
    safe: dict[str, Any] = {"trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(name, **safe)
        if not config.is_encoder_decoder:
            raise LexmapError(f"{config.model_type} is not an encoder-decoder model")
        module, loading = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, **safe
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **safe)
    except LexmapError:
        raise
    except Exception as error:  # transformers lets its many dependencies' errors through.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise LexmapError(f"cannot load it as a Hugging Face model: {reason}") from None
    if missing := sorted(loading["missing_keys"]):
        raise LexmapError(f"its weights lack {missing[0]}")
    return tokenizer, module
