"""Cleaning a training corpus, and counting what each filter drops."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from lexmap.config.data import Corpus, Filters
from lexmap.data.corpus import (
    SentencePair,
    fingerprint,
    read_corpus,
    read_normalized,
    write_pairs,
)
from lexmap.data.parallel import map_chunks
from lexmap.errors import LexmapError
from lexmap.files import StrPath
from lexmap.text.normalize import length, normalize

# In the order in which they apply. A pair counts for the first one that drops it.
FILTERS = ("empty", "too_long", "length_ratio", "identical", "held_out", "duplicate")


def filter_corpus(
    train: Iterable[Corpus],
    held_out: Iterable[Corpus],
    settings: Filters,
    path: StrPath,
    processes: int = 1,
) -> dict[str, Any]:
    """Write the normalised pairs that pass to `path`, and return the counts.

    A pair is dropped when either of its sentences is in a held-out corpus.
    """
    held = {s for corpus in held_out for pair in read_normalized(corpus) for s in pair[1:]}
    dropped = dict.fromkeys(FILTERS, 0)
    counts: dict[str, Any] = {"read": 0, "kept": 0, "dropped": dropped}

    def judge(chunk: list[SentencePair]) -> list[tuple[str | None, int, str, str]]:
        pairs = ((normalize(pair.source), normalize(pair.target)) for pair in chunk)
        return [(_fault(s, t, settings, held), fingerprint(f"{s}\t{t}"), s, t) for s, t in pairs]

    def kept() -> Iterator[tuple[str, str]]:
        seen: set[int] = set()
        raw = chain.from_iterable(map(read_corpus, train))
        for fault, key, source, target in chain.from_iterable(map_chunks(judge, raw, processes)):
            counts["read"] += 1
            if fault or key in seen:
                dropped[fault or "duplicate"] += 1
                continue
            if settings.duplicates:
                seen.add(key)
            counts["kept"] += 1
            yield source, target
        if not counts["kept"]:
            reasons = ", ".join(f"{name}: {count}" for name, count in dropped.items() if count)
            raise LexmapError(f"no training pair is left ({reasons or 'the corpus is empty'})")

    write_pairs(path, kept())
    return counts


def _fault(source: str, target: str, settings: Filters, held: set[str]) -> str | None:
    shorter, longer = sorted((length(source), length(target)))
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
