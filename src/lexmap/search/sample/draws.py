"""Random choices that a sentence repeats, whichever batch it is in.

Batches change a model's scores by rounding errors, so neither a seed nor a choice may hang on them.
"""

import numpy as np

from lexmap.jit import compiled
from lexmap.lattice.sums import Floats, Ints


def generator(seed: int, fingerprint: Ints) -> np.random.Generator:
    """A stream for one sentence. The `fingerprint` is any whole numbers that set it apart."""
    return np.random.default_rng([seed, *fingerprint.tolist()])


@compiled
def choose(logweights: Floats, random: np.random.Generator) -> int:
    """An index, with a chance in proportion to its weight. Some weight must be positive."""
    return descend(running_sums(logweights), random)


@compiled
def running_sums(logweights: Floats) -> Floats:
    """The sum of the first 0, 1, 2, ... weights, in units of the largest."""
    top, sums = logweights.max(), np.zeros(len(logweights) + 1)
    for i in range(len(logweights)):
        sums[i + 1] = sums[i] + np.exp(logweights[i] - top)
    return sums


@compiled
def descend(sums: Floats, random: np.random.Generator) -> int:
    """Halve the range until one index is left, with a new random number each time.

    With one number for all, a rounding error in a large weight would move thousands of small ones.
    """
    low, high = 0, len(sums) - 1
    while high - low > 1:
        middle = (low + high) // 2
        left, both = sums[middle] - sums[low], sums[high] - sums[low]
        if random.random() < left / both:
            high = middle
        else:
            low = middle
    return low
