"""How long a sentence takes, from raw text to raw text: the paper's Table 3, and every system."""

import os
import platform
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import torch

from lexmap.constraints.spelling import speller_of
from lexmap.models.loading import AnyModel
from lexmap.records import Example, even_sample
from lexmap.search.settings import System
from lexmap.study.config.systems import StudySystem
from lexmap.study.decoding import decode_examples
from lexmap.study.systems import Runner

_WARM_UP = 3


def keep_to_one_thread() -> None:
    """PyTorch here, and what has yet to start: the pool of fastchrf, and COMET's process."""
    torch.set_num_threads(1)
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "RAYON")})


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
        yield _seconds(model, partial(decode_examples, model, [example], system, 1))


def time_in_turns(
    runner: Runner, systems: Mapping[str, StudySystem], examples: Sequence[Example]
) -> Iterator[dict[str, Any]]:
    """A row for each sentence and system, with its second stage.

    The systems take turns on each sentence in a shuffled order, so that drift hits all alike. A
    first round is not counted: whichever system meets a shape of tensor first pays to set it up.
    """
    turns = random.Random(1)
    for counted, example in product((False, True), examples):
        seconds = {}
        for name, system in turns.sample(list(systems.items()), len(systems)):
            work = partial(runner.decode, system, [example], 1)
            seconds[name] = _seconds(runner.models[system.model], work)
        for name, system in systems.items() if counted else ():
            row = {"system": name, "beam": system.beam, "line": example.line}
            yield row | {"seconds": seconds[name]}


def _seconds(model: AnyModel, work: Callable[[], object]) -> float:
    # A term that was met before is quicker to set up, which a new sentence cannot count on.
    speller_of(model.target.vocabulary).spelling.cache_clear()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def machine(device: torch.device) -> dict[str, Any]:
    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else _processor()
    return {"device": device.type, "threads": torch.get_num_threads(), "hardware": hardware}


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()
