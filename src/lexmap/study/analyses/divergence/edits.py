"""Where two candidates differ, and where they would if their edits were shuffled.

Two candidates have m tokens in common, and an *edit* in k of the m + 1 gaps around those. Under the
null, every choice of k gaps is as likely. So an edit is as likely in each gap, and

    P(the first edit is in gap g) = C(m - g, k - 1) / C(m + 1, k)

Punctuation that ends both does not count, as no model has a choice of edits after its full stop.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, Postfix, Prefix

from lexmap.analysis.bootstrap import Array

THIRDS = 3


def gaps_between(first: str, second: str, backwards: bool = False) -> tuple[int, list[int]]:
    """How many items they have in common, and the gaps that hold an edit.

    Where an edit could stand in several gaps it takes the last, or `backwards` the first.
    """
    if backwards:
        common, gaps = gaps_between(first[::-1], second[::-1])
        return common, [common - gap for gap in reversed(gaps)]
    common, gaps = 0, []
    for tag, start, end, _, _ in Indel.opcodes(first, second).as_list():
        if tag == "equal":
            common += end - start
        elif common not in gaps[-1:]:
            gaps.append(common)
    return common, gaps


class Tally(NamedTuple):
    """A beam's pairs. Each field has the sum of their positions, their count in each third of the
    length, and then their count in each bin."""

    firsts: Array
    shuffled_firsts: Array
    edits: Array
    shuffled_edits: Array


def tally(candidates: Sequence[Sequence[str]], bins: int) -> Tally:
    """Pairs of equal candidates, as a sample has, differ nowhere and are left out."""
    letters: dict[str, str] = {}
    texts = ["".join(letters.setdefault(t, chr(len(letters))) for t in own) for own in candidates]
    marks = "".join(c for token, c in letters.items() if not any(map(str.isalnum, token)))
    firsts: Counter[tuple[int, int]] = Counter()
    edits: Counter[tuple[int, int]] = Counter()
    shapes: Counter[tuple[int, int, int]] = Counter()
    for i, (first, second) in enumerate(combinations(texts, 2)):
        ending = min(Postfix.similarity(first, second), len(first) - len(first.rstrip(marks)))
        bare = first[: len(first) - ending], second[: len(second) - ending]
        common, gaps = gaps_between(*bare, backwards=bool(i % 2))
        if gaps:
            shorter = max(min(len(first), len(second)), 1)
            firsts[Prefix.similarity(first, second), shorter] += 1
            edits.update((2 * gap + 1, 2 * common + 2) for gap in gaps)
            shapes[common, len(gaps), shorter] += 1
    zero = np.zeros(1 + THIRDS + bins)
    return Tally(
        sum((n * _at(*place, bins) for place, n in firsts.items()), zero),
        sum((n * _shuffled_first(*shape, bins) for shape, n in shapes.items()), zero),
        sum((n * _at(*place, bins) for place, n in edits.items()), zero),
        sum((n * k * _shuffled_edit(m, bins) for (m, k, _), n in shapes.items()), zero),
    )


@lru_cache(maxsize=100_000)
def _at(part: int, whole: int, bins: int) -> Array:
    """In integers, so that a position on a bin's edge always falls into the upper bin."""
    counts = np.zeros(1 + THIRDS + bins)
    counts[0] = part / whole
    counts[1 + min(part * THIRDS // whole, THIRDS - 1)] = 1
    counts[1 + THIRDS + min(part * bins // whole, bins - 1)] = 1
    return counts


@lru_cache(maxsize=100_000)
def _shuffled_first(common: int, edits: int, shorter: int, bins: int) -> Array:
    ways = math.comb(common + 1, edits)
    chances = [math.comb(common - gap, edits - 1) / ways for gap in range(common + 1)]
    return np.array(chances) @ [_at(gap, shorter, bins) for gap in range(common + 1)]


@lru_cache(maxsize=10_000)
def _shuffled_edit(common: int, bins: int) -> Array:
    return np.mean([_at(2 * gap + 1, 2 * common + 2, bins) for gap in range(common + 1)], 0)
