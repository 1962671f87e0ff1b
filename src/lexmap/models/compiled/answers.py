"""From logits to the few log-probabilities that a search reads."""

import numpy as np

from lexmap.jit import compiled
from lexmap.lattice.sums import Ints
from lexmap.models.compiled.arithmetic import Floats
from lexmap.models.compiled.vectors import LANES, exp, lane_max, lane_sum, larger, load, splat


def answer(
    logits: Floats, factors: Floats, bias: Floats, asked: Ints, top: int
) -> tuple[Ints, np.ndarray]:
    """Each row's `asked` tokens and its `top` best others, best first, with their scores.

    The logits have yet to get their row's factor and the bias. This spoils them.
    """
    rows, given = asked.shape
    tokens = np.zeros((rows, given + top), np.int64)
    tokens[:, :given], logprobs = asked, np.empty(tokens.shape)
    _fill(logits, factors, bias, given, tokens, logprobs)
    return tokens, logprobs


@compiled
def _fill(
    logits: Floats, factors: Floats, bias: Floats, given: int, tokens: Ints, logprobs: np.ndarray
) -> None:
    size, last = logits.shape[1], tokens.shape[1] - 1
    whole, peaks = size - size % LANES, np.empty(size // LANES, np.float32)
    for row in range(len(logits)):
        for token in range(size):
            logits[row, token] = logits[row, token] * factors[row, 0] + bias[token]
        start, tops, sums = row * size, splat(logits[row, 0]), splat(0)
        for i in range(start, start + whole, LANES):
            tops = larger(tops, load(logits, i))
        top = lane_max(tops)
        for token in range(whole, size):
            top = logits[row, token] if logits[row, token] > top else top
        for i in range(start, start + whole, LANES):
            sums = sums + exp(load(logits, i) - splat(top))
        total = lane_sum(sums)
        for token in range(whole, size):
            total += np.exp(logits[row, token] - top)
        normalizer = top + np.log(total)

        for k in range(last + 1):
            logprobs[row, k] = logits[row, tokens[row, k]] if k < given else -np.inf
        for k in range(given):
            logits[row, tokens[row, k]] = -np.inf
        for block in range(len(peaks)):
            peaks[block] = lane_max(load(logits, start + block * LANES))
        floor = _floor(peaks, top, last + 1 - given)
        for first in range(0, size if given <= last else 0, LANES):
            if first < whole and peaks[first // LANES] < floor:
                continue
            for token in range(first, first + LANES if first < whole else size):
                k, logit = last, logits[row, token]
                if logit >= floor and logit > logprobs[row, last]:
                    while k > given and logprobs[row, k - 1] < logit:
                        tokens[row, k], logprobs[row, k] = tokens[row, k - 1], logprobs[row, k - 1]
                        k -= 1
                    tokens[row, k], logprobs[row, k] = token, logit
        for k in range(last + 1):
            logprobs[row, k] -= normalizer


@compiled
def _floor(peaks: Floats, top: float, wanted: int) -> np.float32:
    """A value that at least `wanted` peaks reach, and few more. It spares most of the sorting."""
    floor, high, step = np.float32(-np.inf), np.float32(top), np.float32(32)
    for _ in range(10):
        trial, count = high - step, 0
        for i in range(len(peaks)):
            count += peaks[i] >= trial
        if count >= wanted:
            floor = trial
        else:
            high = trial
        step *= np.float32(0.5)
    return floor
