"""Matrix products, norms and softmaxes. Rows are padded to whole panels of columns."""

import math

import numpy as np
from numpy.typing import NDArray

from lexmap.jit import compiled, vectorized
from lexmap.models.compiled.vectors import (
    LANES,
    exp,
    lane_max,
    lane_sum,
    larger,
    load,
    multiply_add,
    splat,
    spread,
    store,
)

Floats = NDArray[np.float32]

PANEL = 2 * LANES
ABSENT = -1e30  # The logit of a padding column.
_TILE_ROWS = 6  # Twelve sums, two weights and an input fill the 16 registers of AVX2.


@compiled
def padded(columns: int) -> int:
    return (columns + PANEL - 1) // PANEL * PANEL


@compiled
def add_product(
    out: Floats, out_at: int, a: Floats, a_at: int, b: Floats, b_at: int, depth: int, panels: int,
    b_row: int, b_panel: int,
) -> None:  # fmt: skip
    """out[:, out_at:] += a[:, a_at : a_at + depth] @ B, for so many panels of columns.

    Row k of B's panel p starts at the item `b_at + k * b_row + p * b_panel` of `b`. A row's result
    does not depend on the other rows, to the last bit.
    """
    last, a_row, out_row = len(a) - 1, a.shape[1], out.shape[1]
    for panel in range(panels):
        for r0 in range(0, last + 1, _TILE_ROWS):
            # Past the end, a tile does the last row again.
            r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
            r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
            at = out_at + panel * PANEL
            l0, h0 = load(out, at + r0 * out_row), load(out, at + r0 * out_row + LANES)
            l1, h1 = load(out, at + r1 * out_row), load(out, at + r1 * out_row + LANES)
            l2, h2 = load(out, at + r2 * out_row), load(out, at + r2 * out_row + LANES)
            l3, h3 = load(out, at + r3 * out_row), load(out, at + r3 * out_row + LANES)
            l4, h4 = load(out, at + r4 * out_row), load(out, at + r4 * out_row + LANES)
            l5, h5 = load(out, at + r5 * out_row), load(out, at + r5 * out_row + LANES)
            weights = b_at + panel * b_panel
            for k in range(a_at, a_at + depth):
                low, high = load(b, weights), load(b, weights + LANES)
                weights += b_row
                x = spread(a, k + r0 * a_row)
                l0, h0 = multiply_add(x, low, l0), multiply_add(x, high, h0)
                x = spread(a, k + r1 * a_row)
                l1, h1 = multiply_add(x, low, l1), multiply_add(x, high, h1)
                x = spread(a, k + r2 * a_row)
                l2, h2 = multiply_add(x, low, l2), multiply_add(x, high, h2)
                x = spread(a, k + r3 * a_row)
                l3, h3 = multiply_add(x, low, l3), multiply_add(x, high, h3)
                x = spread(a, k + r4 * a_row)
                l4, h4 = multiply_add(x, low, l4), multiply_add(x, high, h4)
                x = spread(a, k + r5 * a_row)
                l5, h5 = multiply_add(x, low, l5), multiply_add(x, high, h5)
            rows, lows, highs = (
                (r0, r1, r2, r3, r4, r5),
                (l0, l1, l2, l3, l4, l5),
                (h0, h1, h2, h3, h4, h5),
            )
            for i in range(_TILE_ROWS):
                store(out, at + rows[i] * out_row, lows[i])
                store(out, at + rows[i] * out_row + LANES, highs[i])


@compiled
def add_linear(out: Floats, x: Floats, packed: Floats) -> None:
    """out += x W + bias. `packed` is [panels, inputs + 1, PANEL], with the bias as its last row."""
    panels, depth = len(packed), packed.shape[1] - 1
    size = (depth + 1) * PANEL
    for row in range(len(x)):
        for panel in range(panels):
            at, bias = row * out.shape[1] + panel * PANEL, panel * size + depth * PANEL
            store(out, at, load(out, at) + load(packed, bias))
            store(out, at + LANES, load(out, at + LANES) + load(packed, bias + LANES))
    add_product(out, 0, x, 0, packed.reshape(-1, PANEL), 0, depth, panels, PANEL, size)


@compiled
def linear(x: Floats, packed: Floats) -> Floats:
    out = np.zeros((len(x), len(packed) * PANEL), np.float32)
    add_linear(out, x, packed)
    return out


@vectorized
def layer_norm(x: Floats, norm: Floats) -> Floats:
    """`norm` is the gain and the bias: [2, width]."""
    out, width = np.zeros(x.shape, np.float32), norm.shape[1]
    for row in range(len(x)):
        mean, variance = np.float32(0), np.float32(0)
        for i in range(width):
            mean += x[row, i]
        mean /= np.float32(width)
        for i in range(width):
            variance += (x[row, i] - mean) * (x[row, i] - mean)
        scale = np.float32(1 / math.sqrt(variance / width + 1e-5))
        for i in range(width):
            out[row, i] = (x[row, i] - mean) * scale * norm[0, i] + norm[1, i]
    return out


@compiled
def activate(x: Floats, gelu: bool) -> None:
    for i in range(0, 0 if gelu else x.size, LANES):
        store(x, i, larger(load(x, i), splat(0)))
    for row in range(len(x) if gelu else 0):
        for i in range(x.shape[1]):
            x[row, i] *= (1 + math.erf(x[row, i] / math.sqrt(2))) / 2


@compiled
def log_sum_exp(x: Floats, row: int) -> float:
    start, stop = row * x.shape[1], (row + 1) * x.shape[1]
    tops, sums = load(x, start), splat(0)
    for i in range(start, stop, LANES):
        tops = larger(tops, load(x, i))
    top = lane_max(tops)
    for i in range(start, stop, LANES):
        sums = sums + exp(load(x, i) - splat(top))
    return top + np.log(lane_sum(sums))


@compiled
def softmax(x: Floats, columns: int) -> None:
    """In place, over each row's first `columns`."""
    width = x.shape[1]
    for row in range(len(x)):
        for i in range(columns, width):
            x[row, i] = ABSENT
    for start in range(0, x.size, width):
        tops, sums = load(x, start), splat(0)
        for i in range(start, start + width, LANES):
            tops = larger(tops, load(x, i))
        tops = splat(lane_max(tops))
        for i in range(start, start + width, LANES):
            store(x, i, exp(load(x, i) - tops))
            sums = sums + load(x, i)
        sums = splat(1 / lane_sum(sums))
        for i in range(start, start + width, LANES):
            store(x, i, load(x, i) * sums)


@compiled
def log_softmax(logits: Floats, columns: int) -> Floats:
    """Without the padding."""
    out = np.empty((len(logits), columns), np.float32)
    for row in range(len(logits)):
        total = log_sum_exp(logits, row)
        for i in range(columns):
            out[row, i] = logits[row, i] - total
    return out


@compiled
def transposed(x: Floats, start: int, columns: int) -> Floats:
    """x[:, start : start + columns].T"""
    out = np.zeros((columns, padded(len(x))), np.float32)
    for row in range(len(x)):
        for i in range(columns):
            out[i, row] = x[row, start + i]
    return out


@compiled
def head_scores(queries: Floats, keys: Floats, at: int, size: int) -> Floats:
    """One head's dot products, for its `size` columns from `at`. `keys` are transposed."""
    count = keys.shape[1]
    scores = np.zeros((len(queries), count), np.float32)
    add_product(scores, 0, queries, at, keys, at * count, size, count // PANEL, count, PANEL)
    return scores


@compiled
def attend(queries: Floats, keys: Floats, values: Floats, heads: int) -> Floats:
    """Queries are the first D columns of their array and values the last. Keys are [D, N]."""
    width = len(keys)
    size, step = width // heads, values.shape[1]
    mixed = np.zeros((len(queries), width), np.float32)
    for at in range(0, width, size):
        weights = head_scores(queries, keys, at, size)
        softmax(weights, len(values))
        first = step - width + at
        add_product(mixed, at, weights, 0, values, first, len(values), size // PANEL, step, PANEL)
    return mixed
