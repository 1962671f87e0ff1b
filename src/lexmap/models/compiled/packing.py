"""A network's weights, laid out as the compiled passes read them."""

import numpy as np
from torch import Tensor, nn

from lexmap.models import layers
from lexmap.models.compiled.arithmetic import ABSENT, PANEL, Floats
from lexmap.models.compiled.passes import Links, Stack
from lexmap.models.settings import Architecture
from lexmap.text.vocabulary import BOS, EOS

_CACHE_LINE = 16  # In floats.


def pack_stack(stack: layers.Stack, settings: Architecture) -> Stack:
    heads, scale = settings.heads, (settings.width // settings.heads) ** -0.5
    tokens = stack.scale * _array(stack.tokens.weight)
    if stack.starts_from_end:
        tokens[BOS] = tokens[EOS]
    norms, linears = [], []
    for layer in stack.layers:
        assert isinstance(layer, layers.Layer)
        own, feed, decodes = (
            layer.self_attention,
            layer.feed_forward,
            hasattr(layer, "around_cross"),
        )
        # An encoder never reads its cross-attention, which is only there to fill the fields.
        cross = layer.cross_attention if decodes else own
        around = layer.around_self, layer.around_cross if decodes else feed.around, feed.around
        norms += [each.norm for each in around]
        query, key_value = scale * _matrix(own.query), _matrix(own.key_value)
        matrices = [
            _by_head(np.hstack([query, key_value]), 3 * heads),
            _from_heads(_matrix(own.output), heads),
            _by_head(scale * _matrix(cross.query), heads),
            _by_head(_matrix(cross.key_value), 2 * heads),
            _from_heads(_matrix(cross.output), heads),
            _matrix(feed.expand),
            _matrix(feed.contract),
        ]
        linears.append([_panels(matrix) for matrix in matrices])
    norms.append(stack.norm if isinstance(stack.norm, nn.LayerNorm) else norms[-1])
    three, output, query, key_value, cross_output, expand, contract = (
        _aligned(np.stack(each)) for each in zip(*linears, strict=True)
    )
    return Stack(
        tokens,
        _positions(stack.positions),
        np.array([[_array(norm.weight), _array(norm.bias)] for norm in norms]),
        three,
        output,
        query,
        key_value,
        cross_output,
        expand,
        contract,
        heads,
        settings.norm == "pre",
        settings.activation == "gelu",
    )


def pack_output(output: nn.Embedding) -> Floats:
    return _logits(np.pad(_array(output.weight).T, ((0, 1), (0, 0))))


def pack_links(
    positions: layers.Positions, query: nn.Linear, key: nn.Linear, gate: nn.Linear | None
) -> Links:
    gates = _matrix(gate) if gate else np.zeros((query.in_features + 1, 1), np.float32)
    heads = gates.shape[1]
    both = np.hstack([(query.out_features // heads) ** -0.5 * _matrix(query), _matrix(key)])
    query_key = _aligned(_panels(_by_head(both, 2 * heads)))
    return Links(_positions(positions), query_key, _logits(gates), heads)


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().numpy().copy()


def _positions(positions: layers.Positions) -> Floats:
    return _array(positions.weight[layers.FIRST_POSITION :])


def _matrix(layer: nn.Linear) -> Floats:
    """[inputs + 1, outputs], with the bias as the last row."""
    return np.vstack([_array(layer.weight).T, _array(layer.bias)])


def _by_head(matrix: Floats, heads: int) -> Floats:
    """Pad each head's columns to whole panels."""
    split = matrix.reshape(len(matrix), heads, -1)
    return np.pad(split, ((0, 0), (0, 0), (0, -split.shape[2] % PANEL))).reshape(len(matrix), -1)


def _from_heads(matrix: Floats, heads: int) -> Floats:
    return np.vstack([_by_head(matrix[:-1].T, heads).T, matrix[-1]])


def _panels(matrix: Floats) -> Floats:
    return _by_head(matrix, 1).reshape(len(matrix), -1, PANEL).transpose(1, 0, 2)


def _logits(matrix: Floats) -> Floats:
    """Packed so that the padding gets no probability."""
    whole = _by_head(matrix, 1)
    whole[-1, matrix.shape[1] :] = ABSENT
    return _aligned(_panels(whole))


def _aligned(array: Floats) -> Floats:
    """A copy in which no vector straddles two cache lines."""
    room = np.empty(array.size + _CACHE_LINE, np.float32)
    start = -(room.ctypes.data // room.itemsize) % _CACHE_LINE
    copy = room[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy
