"""What MetricX and perplexity share: loading a Hugging Face model, and batching its inputs."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from lexmap.errors import LexmapError
from lexmap.metrics.neural.settings import Precision
from lexmap.models.tensors import choose_device

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}


def load_tokenizer(folder: str) -> Any:
    return transformers.AutoTokenizer.from_pretrained(
        folder, local_files_only=True, trust_remote_code=False
    )


def load_model(kind: Any, folder: str, precision: Precision, device: str) -> Any:
    """Load every weight or fail: transformers would start the missing ones at random."""
    where = choose_device(device)
    transformers.logging.disable_progress_bar()
    model, report = kind.from_pretrained(
        folder,
        dtype=_DTYPES[precision],
        local_files_only=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if missing := sorted(report["missing_keys"]):
        raise LexmapError(f"it lacks {len(missing)} of the model's weights, as {missing[0]}")
    return model.to(where).eval()


def batches(
    sequences: Sequence[list[int]], batch_size: int, device: torch.device
) -> Iterator[tuple[list[int], Tensor, Tensor]]:
    """Sequences of like length: their indices, ids [B, T] padded on the right, and mask [B, T].

    The longest come first, so that a batch too large for memory fails at once.
    """
    order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
    for start in range(0, len(order), batch_size):
        indices = order[start : start + batch_size]
        rows = [torch.tensor(sequences[index]) for index in indices]
        ids = pad_sequence(rows, batch_first=True)
        mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        yield indices, ids.to(device), mask.to(device)
