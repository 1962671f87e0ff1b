"""Many beams side by side, each keeping the best few entries that it is offered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lexmap.jit import compiled
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.text.vocabulary import Vocabulary


class Beams(NamedTuple):
    """Beam b is a heap of `sizes[b]` entries, with its worst at the front."""

    sizes: Ints  # [beams]
    scores: Floats  # [beams, width]
    entries: Ints  # [beams, width, 3]: a prefix, the token that extends it, the state after that.


@compiled
def new_beams(count: int, width: int) -> Beams:
    sizes = np.zeros(count, np.int64)
    return Beams(sizes, np.empty((count, width)), np.empty((count, width, 3), np.int64))


@compiled
def offer(beams: Beams, b: int, score: float, prefix: int, token: int, state: int) -> None:
    sizes, scores, entries = beams
    size, width = sizes[b], scores.shape[1]
    if size < width:
        sizes[b] += 1
        i = size
        while i and scores[b, (i - 1) // 2] > score:
            i = _move(beams, b, (i - 1) // 2, i)
    elif score > scores[b, 0]:
        i = 0
        while 2 * i + 1 < width:
            child = 2 * i + 1
            child += child + 1 < width and scores[b, child + 1] < scores[b, child]
            if scores[b, child] >= score:
                break
            i = _move(beams, b, child, i)
    else:
        return
    scores[b, i], entries[b, i, 0], entries[b, i, 1], entries[b, i, 2] = score, prefix, token, state


@compiled
def _move(beams: Beams, b: int, origin: int, place: int) -> int:
    beams.scores[b, place] = beams.scores[b, origin]
    for field in range(3):
        beams.entries[b, place, field] = beams.entries[b, origin, field]
    return origin


def normalized(logprob: float, tokens: int, exponent: float) -> float:
    """Eq. 11, on the logarithm. The end token counts, on top of `tokens`."""
    return float(logprob / (tokens + 1) ** exponent)


def hypothesis(
    vocabulary: Vocabulary, ids: Sequence[int], logprob: float, exponent: float
) -> Hypothesis:
    tokens = [vocabulary.tokens[i] for i in ids]
    return Hypothesis(
        vocabulary.text(ids), tokens, float(logprob), normalized(logprob, len(ids), exponent)
    )


def ranked(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda found: (-found.score, found.tokens))
