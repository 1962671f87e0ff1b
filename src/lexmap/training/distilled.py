"""The corpus of sequence-level distillation: sources are dealt into shards, and joined again."""

import sys
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from lexmap.data.corpus import read_pairs
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_lines


def shard_sources(train: StrPath, shard: int, shards: int) -> Iterator[str]:
    """Every `shards`-th source, from line `shard` on, so that all shards are equally hard."""
    return (source for source, _ in islice(read_pairs(train), shard - 1, None, shards))


def distilled_pairs(
    train: StrPath, shards: Sequence[StrPath], keep_original: bool
) -> Iterator[tuple[str, str]]:
    """Each source with its line of the shards, in the corpus's order. Empty lines are left out."""
    readers = [(path, read_lines(path)) for path in shards]
    total = translated = 0
    for (source, reference), (path, lines) in zip(read_pairs(train), cycle(readers), strict=False):
        total += 1
        if (translation := next(lines, None)) is None:
            raise LexmapError(f"{path}: ends before line {total} of {train}; delete it")
        if translation:
            translated += 1
            yield source, translation
        if keep_original:
            yield source, reference
    for path, lines in readers:
        if next(lines, None) is not None:
            raise LexmapError(f"{path}: has more lines than its share of {train}; delete it")
    if not translated:
        raise LexmapError(f"{train}: the teacher translated none of its {total} sources")
    if translated < total:
        print(f"{train}: the teacher translated {translated} of {total} sources", file=sys.stderr)
