"""The passes of `layers.py`, `dat.py` and `transformer.py`, for one sentence.

D is the width of attention, in which each head is padded to whole panels.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.jit import compiled, fixed_types
from lexmap.models.compiled.arithmetic import (
    ABSENT,
    PANEL,
    Floats,
    activate,
    add_linear,
    attend,
    head_scores,
    layer_norm,
    linear,
    log_softmax,
    log_sum_exp,
    padded,
    softmax,
    transposed,
)
from lexmap.models.compiled.vectors import LANES, lane_sum, load, multiply_add, splat, spread, store

Ints = NDArray[np.int64]

_SELF, _CROSS, _FEED = range(3)  # A layer's norms.


@fixed_types
class Stack(NamedTuple):
    """An encoder or a decoder. Linear layers are packed, and have the layer as their first axis."""

    tokens: Floats  # Scaled already, as are the queries.
    positions: Floats
    norms: Floats  # [3 * layers + 1, 2, width]; the last is the stack's own.
    query_key_value: Floats
    self_output: Floats
    cross_query: Floats
    cross_key_value: Floats
    cross_output: Floats
    expand: Floats
    contract: Floats
    heads: int
    pre_norm: bool
    gelu: bool


@fixed_types
class Links(NamedTuple):
    positions: Floats
    query_key: Floats
    gate: Floats
    heads: int


@fixed_types
class Memory(NamedTuple):
    """What each decoder layer sees of the source."""

    keys: Floats  # [layers, D, N]
    keys_values: Floats  # [layers, N, 2D]


@compiled
def _copy(out: Floats, x: Floats) -> None:
    for i in range(0, x.size, LANES):
        store(out, i, load(x, i))


@compiled
def _embed(stack: Stack, ids: Ints, places: Ints) -> Floats:
    tokens, positions = stack.tokens, stack.positions
    x = np.zeros((len(ids), padded(tokens.shape[1])), np.float32)
    for row in range(len(ids)):
        if not (0 <= ids[row] < len(tokens) and places[row] < len(positions)):
            raise IndexError("a token or a position is beyond the model's")
        for i in range(tokens.shape[1]):
            x[row, i] = tokens[ids[row], i] + positions[places[row], i]
    return x


@compiled
def _norm_if(wanted: bool, x: Floats, norm: Floats) -> Floats:
    return layer_norm(x, norm) if wanted else x


@compiled
def _finish_layer(stack: Stack, i: int, x: Floats, mixed: Floats, memory: Memory) -> Floats:
    """All of layer i that follows the mixing of its self-attention."""
    pre, norms = stack.pre_norm, stack.norms[3 * i :]
    add_linear(x, mixed, stack.self_output[i])
    x = _norm_if(not pre, x, norms[_SELF])
    if len(memory.keys):
        queries = linear(_norm_if(pre, x, norms[_CROSS]), stack.cross_query[i])
        mixed = attend(queries, memory.keys[i], memory.keys_values[i], stack.heads)
        add_linear(x, mixed, stack.cross_output[i])
        x = _norm_if(not pre, x, norms[_CROSS])
    hidden = linear(_norm_if(pre, x, norms[_FEED]), stack.expand[i])
    activate(hidden, stack.gelu)
    add_linear(x, hidden, stack.contract[i])
    return _norm_if(not pre, x, norms[_FEED])


@compiled
def _all_at_once(stack: Stack, x: Floats, memory: Memory) -> Floats:
    """Every position sees every other."""
    for i in range(len(stack.expand)):
        three = linear(_norm_if(stack.pre_norm, x, stack.norms[3 * i]), stack.query_key_value[i])
        width = three.shape[1] // 3
        mixed = attend(three, transposed(three, width, width), three, stack.heads)
        x = _finish_layer(stack, i, x, mixed, memory)
    return _norm_if(stack.pre_norm, x, stack.norms[-1])


@compiled
def encode(encoder: Stack, decoder: Stack, source: Ints) -> tuple[Floats, Memory]:
    nothing = np.zeros((0, 0, 0), np.float32)
    x = _embed(encoder, source, np.arange(len(source)))
    states = _all_at_once(encoder, x, Memory(nothing, nothing))
    layers, width = len(decoder.expand), decoder.cross_query.shape[1] * PANEL
    keys = np.zeros((layers, width, padded(len(source))), np.float32)
    keys_values = np.zeros((layers, len(source), 2 * width), np.float32)
    for i in range(layers):
        add_linear(keys_values[i], states, decoder.cross_key_value[i])
        _copy(keys[i], transposed(keys_values[i], 0, width))
    return states, Memory(keys, keys_values)


@compiled
def graph(
    encoder: Stack, decoder: Stack, links: Links, output: Floats, source: Ints, blank: Ints,
    copy_source: bool,
) -> tuple[Floats, Floats]:  # fmt: skip
    """A DAT's word and link log-probabilities: [S, tokens] and [S, S]."""
    states, memory = encode(encoder, decoder, source)
    size = len(blank)
    x = _embed(decoder, blank, np.arange(size))
    for vertex in range(size if copy_source else 0):
        nearest = vertex * len(source) // size
        for i in range(x.shape[1]):
            x[vertex, i] += states[nearest, i]
    x = _all_at_once(decoder, x, memory)
    return log_softmax(linear(x, output), len(decoder.tokens)), _links(links, x)


@compiled
def _links(links: Links, x: Floats) -> Floats:
    positions, query_key, gate, heads = links
    size, width = len(x), positions.shape[1]
    features = np.zeros((size, 2 * width), np.float32)
    for vertex in range(size):
        for i in range(width):
            features[vertex, i], features[vertex, width + i] = x[vertex, i], positions[vertex, i]
    both, gates = linear(features, query_key), log_softmax(linear(features, gate), heads)
    half = both.shape[1] // 2
    keys, mixture = transposed(both, half, half), np.full((size, size), np.float32(-np.inf))
    for head in range(heads):
        scores = head_scores(both, keys, head * (half // heads), half // heads)
        for i in range(size - 1):
            for j in range(scores.shape[1]):
                scores[i, j] = scores[i, j] if i < j < size else ABSENT
            shift = gates[i, head] - log_sum_exp(scores, i)
            for j in range(i + 1, size):
                link = scores[i, j] + shift
                mixture[i, j] = np.logaddexp(mixture[i, j], link) if head else link
    return mixture


@compiled
def grow_tree(
    decoder: Stack, output: Floats, memory: Memory, past: Floats, parents: Ints, tokens: Ints
) -> Floats:
    """The padded logits after each of `tokens`, which are the last nodes of a tree of prefixes.

    `parents` covers all nodes, with -1 for the root, and a parent comes before its children.
    `past` is [layers, room, 2D], and gets the new nodes' keys and values.
    """
    first, places = len(parents) - len(tokens), np.zeros(len(tokens), np.int64)
    for row in range(len(tokens)):
        node = first + row
        while parents[node] >= 0:
            node, places[row] = parents[node], places[row] + 1
    x = _embed(decoder, tokens, places)
    for i in range(len(past)):
        normed = _norm_if(decoder.pre_norm, x, decoder.norms[3 * i])
        three = linear(normed, decoder.query_key_value[i])
        mixed = _attend_to_ancestors(three, past[i], parents, places, decoder.heads)
        x = _finish_layer(decoder, i, x, mixed, memory)
    return linear(_norm_if(decoder.pre_norm, x, decoder.norms[-1]), output)


@compiled
def _attend_to_ancestors(
    three: Floats, past: Floats, parents: Ints, places: Ints, heads: int
) -> Floats:
    rows, width = len(three), three.shape[1] // 3
    first, size = len(parents) - rows, width // heads
    mixed, line = np.zeros((rows, width), np.float32), np.zeros(places.max() + 1, np.int64)
    room = np.zeros(heads * padded(len(line)), np.float32)
    for row in range(rows):
        node, count = first + row, places[row] + 1
        for i in range(0, 2 * width, LANES):
            store(past, 2 * width * node + i, load(three, (3 * row + 1) * width + i))
        weights = room[: heads * padded(count)].reshape(heads, -1)
        for t in range(count):
            line[t], node = 2 * width * node, parents[node]
            for head in range(heads):
                sums = splat(0)
                for i in range(head * size, (head + 1) * size, LANES):
                    query = load(three, 3 * width * row + i)
                    sums = multiply_add(query, load(past, line[t] + i), sums)
                weights[head, t] = lane_sum(sums)
        softmax(weights, count)
        for head in range(heads):
            for i in range(head * size, (head + 1) * size, PANEL):
                low, high = splat(0), splat(0)
                for t in range(count):
                    weight, at = spread(weights, head * weights.shape[1] + t), line[t] + width + i
                    low = multiply_add(weight, load(past, at), low)
                    high = multiply_add(weight, load(past, at + LANES), high)
                store(mixed, row * width + i, low)
                store(mixed, row * width + i + LANES, high)
    return mixed
