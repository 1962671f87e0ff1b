"""Which pairs make each update, and how an update is cut into batches that fit in memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

# An update is made of buckets of similar length, so a large one still mixes short and long pairs.
BUCKET_TOKENS = 4096


def plan_epoch(
    pairs: Indices, tokens: Indices, tokens_per_update: int, seed: int, epoch: int
) -> list[list[Indices]]:
    """The updates of one epoch, each a list of buckets of `pairs`, which have so many `tokens`.

    An update holds up to `tokens_per_update`, padding included. The plan depends on the arguments
    alone: not on memory, devices or earlier epochs. Buckets of one length have one size, which
    matters on a CPU, where every new shape of tensor costs a compilation.
    """
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(pairs))
    per_update = -(-tokens_per_update // BUCKET_TOKENS)
    buckets = list(split_batches(pairs[order], tokens[order], tokens_per_update // per_update))
    buckets = [buckets[i] for i in random.permutation(len(buckets))]
    return [buckets[i : i + per_update] for i in range(0, len(buckets), per_update)]


def share_of(buckets: list[Indices], rank: int, processes: int) -> list[Indices]:
    """One process's part of an update: whole buckets, and a slice of each that is left over."""
    dealt = len(buckets) - len(buckets) % processes
    return buckets[rank:dealt:processes] + [bucket[rank::processes] for bucket in buckets[dealt:]]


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
