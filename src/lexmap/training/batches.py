"""Which pairs make each update, and how an update is cut into batches that fit in memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

# An update is made of buckets of similar length, so a large one still mixes short and long pairs.
_BUCKET_TOKENS = 4096


def plan_epoch(
    pairs: Indices, lengths: NDArray[np.int32], tokens_per_update: int, seed: int, epoch: int
) -> list[list[Indices]]:
    """The updates of one epoch, each a list of buckets of `pairs`.

    An update holds `tokens_per_update` target tokens, to within a sentence for each bucket. The
    plan depends on the arguments alone: not on memory, devices or earlier epochs.
    """
    random = np.random.default_rng([seed, epoch])
    pairs = random.permutation(pairs)
    # Sources set the size of a graph, so sort by them. A little noise varies who meets whom.
    sources, targets = lengths[pairs].T
    pairs = pairs[np.argsort(4 * sources + targets + random.uniform(0, 6, len(pairs)))]

    buckets_per_update = -(-tokens_per_update // _BUCKET_TOKENS)
    tokens = np.cumsum(lengths[pairs, 1] + 1, dtype=np.int64)
    bucket_of = (tokens - 1) * buckets_per_update // tokens_per_update
    buckets = np.split(pairs, np.flatnonzero(np.diff(bucket_of)) + 1)
    buckets = [buckets[i] for i in random.permutation(len(buckets))]
    return [buckets[i : i + buckets_per_update] for i in range(0, len(buckets), buckets_per_update)]


def split_batches(pairs: Indices, widths: Indices, budget: int) -> Iterator[Indices]:
    """Cut `pairs` so that no padded batch has more than `budget` positions, unless it is one pair.

    `widths` is the number of positions that each of them takes.
    """
    order = np.argsort(-widths, kind="stable")
    start = 0
    while start < len(order):
        count = max(1, budget // int(widths[order[start]]))
        yield pairs[order[start : start + count]]
        start += count
