"""The corpus of sequence-level distillation: sources are dealt into shards, and joined again."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from lexmap.data.corpus import read_pairs
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_lines


def shard_sources(train: StrPath, shard: int, shards: int) -> Iterator[str]:
    """Every `shards`-th source, from line `shard` on, so that all shards are equally hard."""
    return (source for source, _ in islice(read_pairs(train), shard - 1, None, shards))


def distilled_pairs(
    train: StrPath, shards: Sequence[StrPath], keep_original: bool
) -> Iterator[tuple[str, str]]:
    """The shards' pairs in the corpus's order, but for those without a translation.

    A shard has its own sources, because it outlives a change to the code that filters `train`.
    """
    rows = chain.from_iterable(zip_longest(*map(read_lines, shards)))
    originals = read_pairs(train) if keep_original else ()
    total = translated = 0
    for row, original in zip_longest(filter(None, rows), originals):
        source, _, translation = (row or "").partition("\t")
        total += bool(row)
        if translation:
            translated += 1
            yield source, translation
        if original:
            yield original
    if not translated:
        raise LexmapError(f"{train}: the teacher translated none of its {total} sources")
    if translated < total:
        print(f"{train}: the teacher translated {translated} of {total} sources", file=sys.stderr)
