"""Cleaning a training corpus, and counting what each filter drops."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from lexmap.data.corpus import fingerprint, read_corpus, read_translations
from lexmap.data.duplicates import Keys, Seen
from lexmap.data.lengths import words_in
from lexmap.data.parallel import map_chunks
from lexmap.data.settings import Corpus, Filters
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, replacing
from lexmap.text.normalize import normalize

# In the order in which they apply. A pair counts for the first one that drops it.
FILTERS = ("empty", "too_long", "length_ratio", "identical", "held_out", "duplicate")


def filter_corpus(
    train: Iterable[Corpus],
    held_out: Iterable[Corpus],
    settings: Filters,
    path: StrPath,
    processes: int = 1,
    pair: str | None = None,
) -> dict[str, Any]:
    """Write the normalised pairs that pass to `path`, and return the counts.

    A pair is dropped when either of its sentences is in a held-out corpus, as any reference.
    """
    held = {s for corpus in held_out for row in read_translations(corpus, pair) for s in row[1:]}

    def judge(chunk: list[tuple[str, str]]) -> tuple[Counter[str], list[bytes], Keys]:
        faults: Counter[str] = Counter()
        lines = []
        for source, target in (map(normalize, row) for row in chunk):
            if fault := _fault(source, target, settings, held):
                faults[fault] += 1
            else:
                lines.append(f"{source}\t{target}\n")
        keys = np.fromiter(map(fingerprint, lines), np.uint64, len(lines))
        return faults, [line.encode() for line in lines], keys

    dropped: Counter[str] = Counter()
    kept, seen = 0, Seen()
    raw = (row[1:] for corpus in train for row in read_corpus(corpus, pair))
    with replacing(path) as scratch, scratch.open("wb") as file:
        for faults, lines, keys in map_chunks(judge, raw, processes):
            new = [lines[i] for i in seen.add(keys).tolist()] if settings.duplicates else lines
            file.writelines(new)
            kept += len(new)
            dropped.update(faults, duplicate=len(lines) - len(new))
        if not kept:
            reasons = ", ".join(f"{name}: {dropped[name]}" for name in FILTERS if dropped[name])
            raise LexmapError(f"no training pair is left ({reasons or 'the corpus is empty'})")
    counts = {name: dropped[name] for name in FILTERS}
    return {"read": kept + dropped.total(), "kept": kept, "dropped": counts}


def _fault(source: str, target: str, settings: Filters, held: set[str]) -> str | None:
    shorter, longer = sorted((words_in(source), words_in(target)))
    if not shorter:
        return "empty"
    if longer > settings.max_length:
        return "too_long"
    if longer > settings.max_ratio * shorter:
        return "length_ratio"
    if settings.identical and source == target:
        return "identical"
    if source in held or target in held:
        return "held_out"
    return None
