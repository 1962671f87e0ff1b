"""The paper's Table 3: how long a sentence takes, from raw text to raw text."""

import platform
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import torch

from lexmap.config.decoding import System
from lexmap.constraints.spelling import speller_of
from lexmap.models.loading import AnyModel
from lexmap.records import Example, even_sample
from lexmap.translate.study import decode_examples

_WARM_UP = 3


def time_systems(
    models: Mapping[str, AnyModel],
    systems: Mapping[str, System],
    beams: Sequence[int],
    examples: Sequence[Example],
    count: int,
) -> Iterator[dict[str, Any]]:
    """A row for each system, beam size and sentence, for `count` sentences spread over the set."""
    sample = even_sample(examples, count)
    for (name, system), beam in product(systems.items(), beams):
        times = _time_sentences(
            models[system.model], sample, system.model_copy(update={"beam": beam})
        )
        for example, seconds in zip(sample, times, strict=True):
            yield {"system": name, "beam": beam, "line": example.line, "seconds": seconds}


def _time_sentences(
    model: AnyModel, examples: Sequence[Example], system: System
) -> Iterator[float]:
    """Seconds for each example, alone in its batch, after a few that are not counted."""
    decode_examples(model, examples[:_WARM_UP], system, batch_size=1)
    for example in examples:
        # A term that was met before is quicker to set up, which a new sentence cannot count on.
        speller_of(model.target.vocabulary).spelling.cache_clear()
        start = time.perf_counter()
        decode_examples(model, [example], system, batch_size=1)
        yield time.perf_counter() - start


def machine(device: torch.device) -> dict[str, Any]:
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else _processor()
    return {"device": device.type, "threads": torch.get_num_threads(), "hardware": hardware}


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()
