"""A flat lattice of 400 vertices and 40,000 tokens, at beam 70 with three terms."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import lexmap

VERTICES, TOKENS = 400, 40_000


def _lattice(vertices: int, noise: float) -> lexmap.Lattice:
    random = np.random.default_rng(1)
    words = noise * random.standard_normal((vertices, TOKENS), np.float32)
    words -= np.log(np.exp(words).sum(1, keepdims=True))
    links = np.triu(np.exp(noise * random.standard_normal((vertices, vertices))), 1)
    with np.errstate(divide="ignore"):
        links = np.log(links / links.sum(1, keepdims=True).clip(min=1e-9))
    return lexmap.Lattice(["<s>", "</s>", *(f"w{i}" for i in range(TOKENS - 2))], words, links)


def _measure(noise: float, ordered: bool) -> tuple[float, float]:
    """Seconds, and the process's peak in GB."""
    terms = lexmap.Constraints(["w7", "w20001", "w39001"], ordered=ordered)
    lexmap.decode(_lattice(20, noise), terms)
    lattice, start = _lattice(VERTICES, noise), time.perf_counter()
    found = lexmap.decode(lattice, terms, beam=70)
    seconds = time.perf_counter() - start
    assert len(found) == 70 and all(set(terms.require) <= set(h.tokens) for h in found)
    # getrusage would count the peak of the process that started this one.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return seconds, int(peak) * 1024 / 1e9


def run(_: object) -> None:
    from benchmarks.race import show  # Not in the measured process, as it loads PyTorch.

    rows = []
    for name, noise in (("exactly flat", 0.0), ("noise of 0.1 nats", 0.1)):
        for ordered in (True, False):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, peak = pool.submit(_measure, noise, ordered).result()
            rows.append(
                [name, "ordered" if ordered else "unordered", f"{seconds:.1f}", f"{peak:.2f}"]
            )
    show("lattice|terms|seconds|peak GB", rows)
