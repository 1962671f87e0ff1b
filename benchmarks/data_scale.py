"""Time and peak memory of the data stages, by the size of the corpus.

    python benchmarks/data_scale.py [--pairs 100000 1000000] [--cores 2]

It runs the workflow's own jobs on made-up text, with the paper's BPE, and prints Markdown.
"""

import argparse
import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from lexmap.study.calls import Call

JOB = "import json, sys; from lexmap.study.calls import run; run(*json.loads(sys.argv[1]))"
PREDICTED_PAIRS = 25_000_000
# Word frequencies follow Zipf's law up to this rank and fall faster beyond it, without end. So
# the number of distinct words grows about as the 0.6th power of the text, as it does in real text.
COMMON_WORDS, TAIL_EXPONENT = 10_000, 1.7
# The share of rare words, and the syllables, of each side.
SIDES = [
    (0.07, [c + v for c in "tnsrhldc" for v in ("e", "a", "o", "in", "ou", "er")]),
    (0.12, [c + v for c in (*"gbwkzmf", "sch") for v in ("ei", "u", "ü", "en", "i")]),
]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def spell(rank: int, syllables: list[str]) -> str:
    """Rarer words are longer."""
    word = ""
    while rank:
        rank, digit = divmod(rank - 1, len(syllables))
        word += syllables[digit]
    return word


def write_corpus(path: Path, pairs: int) -> int:
    """Sentences of 24 words on average. Returns the number of distinct words."""
    random = np.random.default_rng(1)
    vocabularies: list[dict[int, str]] = [{}, {}]
    with path.open("w", encoding="utf-8") as file:
        for done in range(0, pairs, 20_000):
            lengths = 1 + random.negative_binomial(4, 4 / 27, min(20_000, pairs - done))
            sides = []
            for (rare, syllables), words in zip(SIDES, vocabularies, strict=True):
                place = 1 - random.random(lengths.sum())
                tail = COMMON_WORDS * np.maximum(place, 1e-9) ** (-1 / (TAIL_EXPONENT - 1))
                ranks = np.where(random.random(len(place)) < rare, tail, COMMON_WORDS**place)
                distinct, index = np.unique(ranks.astype(np.int64), return_inverse=True)
                words |= {r: spell(r, syllables) for r in distinct.tolist() if r not in words}
                text = np.array([words[rank] for rank in distinct.tolist()], object)[index]
                sides.append([" ".join(s) for s in np.split(text, lengths.cumsum()[:-1])])
            file.writelines(f"{s}.\t{t}.\n" for s, t in zip(*sides, strict=True))
    return sum(map(len, vocabularies))


def measure(function: str, arguments: dict[str, Any], outputs: dict[str, Path], cores: int) -> Cost:
    """Memory is the peak over all of a stage's processes together, with shared pages once."""
    params = Call(f"lexmap.study.{function}", arguments).params(None)
    job = json.dumps([params, outputs, {"threads": cores}], default=str)
    command = [sys.executable, "-c", JOB, job]
    before, start, peak = os.times(), time.perf_counter(), 0
    process = psutil.Popen(command)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [each.memory_full_info() for each in [process, *process.children()]]
            peak = max(peak, sum(getattr(memory, "pss", memory.rss) for memory in family))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(time.perf_counter() - start, cpu, peak / 1e6)


def run_stages(folder: Path, cores: int) -> dict[str, Cost]:
    (folder / "held.tsv").write_text("A held-out sentence.\tEin zurückgehaltener Satz.\n", "utf-8")
    raw = {"corpora": [{"tsv": f"{folder}/raw.tsv"}], "held_out": [{"tsv": f"{folder}/held.tsv"}]}
    raw |= {"pair": "en-de", "filters": {}, "files": []}
    train, bpe = folder / "train.tsv", {side: folder / side for side in ("source", "target")}
    filtered = {"train": train, "valid": folder / "valid.tsv", "counts": folder / "filter.json"}
    learning = {"settings": {"merges": 40_000, "joint": True}, "train": train}
    encoding = {"train": train, "bpe": [*bpe.values()]}
    return {
        "filter": measure("filtering:filter_pair", raw, filtered, cores),
        "learn_bpe": measure("encoding:learn_bpe", learning, bpe, cores),
        "encode": measure("encoding:encode", encoding, {"ids": folder / "encoded"}, cores),
    }


def extend(xs: list[int], ys: list[float], x: float) -> float:
    """The line through two points, but never below the second."""
    return max(ys[1], ys[1] + (ys[1] - ys[0]) * (x - xs[1]) / (xs[1] - xs[0]))


def row(pairs: str, words: float, stage: str, cost: Cost) -> str:
    return f"| {pairs} | {words:,.0f} | `{stage}` | " + " | ".join(f"{v:,.0f}" for v in cost) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()
    sizes = sorted(set(options.pairs))
    if len(sizes) < 2:
        parser.error("--pairs needs two different sizes")

    print("| pairs | distinct words | stage | seconds | CPU seconds | peak MB |")
    print("|--:|--:|---|--:|--:|--:|")
    words, costs = [], []
    for pairs in sizes:
        with tempfile.TemporaryDirectory() as folder:
            words.append(write_corpus(Path(folder, "raw.tsv"), pairs))
            costs.append(run_stages(Path(folder), options.cores))
        for stage, cost in costs[-1].items():
            print(row(f"{pairs:,}", words[-1], stage, cost), flush=True)

    growth = math.log(words[1] / words[0]) / math.log(sizes[1] / sizes[0])
    many_words = words[1] * (PREDICTED_PAIRS / sizes[1]) ** growth
    for stage in costs[0]:
        seconds, cpu, memory = map(list, zip(costs[0][stage], costs[1][stage], strict=True))
        # Learning BPE holds each distinct word. The other stages hold at most something per pair.
        held, more = (words, many_words) if stage == "learn_bpe" else (sizes, PREDICTED_PAIRS)
        times = (extend(sizes, each, PREDICTED_PAIRS) for each in (seconds, cpu))
        cost = Cost(*times, extend(held, memory, more))
        print(row(f"{PREDICTED_PAIRS:,} (predicted)", many_words, stage, cost))


if __name__ == "__main__":
    main()
