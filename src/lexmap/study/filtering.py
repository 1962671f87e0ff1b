"""The job that filters a pair's training data."""

from pathlib import Path
from typing import Any

from lexmap.data.corpus import read_normalized, write_pairs
from lexmap.data.filters import filter_corpus
from lexmap.data.settings import Corpus, Filters


def filter_pair(
    pair: str,
    corpora: list[Corpus],
    held_out: list[Corpus],
    filters: Filters,
    files: list[Path],
    threads: int,
    train: Path,
    valid: Path,
) -> Any:
    """The first that is `held_out` is the validation set. `files` are those that corpora name."""
    write_pairs(valid, (row[1:] for row in read_normalized(held_out[0], pair)))
    return filter_corpus(corpora, held_out, filters, train, threads, pair)
