"""The characters that tokens write, and which of them can spoil a whole word."""

import functools
import re
import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.words import LETTER, LETTERS, OTHER, SPACE, has_bytes, kind_of
from lexmap.jit import compiled

INVALID = -1


class Letters(NamedTuple):
    """Token i writes the characters `codes[starts[i] : starts[i + 1]]`."""

    codes: NDArray[np.int64]
    kinds: NDArray[np.int64]
    starts: NDArray[np.int64]
    unfinished: NDArray[np.bool_]
    all_kinds: NDArray[np.int8]  # For every code point, if tokens can make them from bytes.


def letters_of(texts: list[str], unfinished: NDArray[np.bool_]) -> Letters:
    joined = "".join(texts)
    return Letters(
        np.fromiter(map(ord, joined), np.int64),
        np.fromiter(map(kind_of, joined), np.int64),
        np.cumsum([0, *map(len, texts)]),
        unfinished,
        _all_kinds() if has_bytes(joined) else np.empty(0, np.int8),
    )


@functools.cache
def _all_kinds() -> NDArray[np.int8]:
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    kinds = np.full(len(everything), OTHER, np.int8)
    for kind, runs in (
        (LETTER, LETTERS.finditer(everything)),
        (SPACE, re.finditer(r"\s", everything)),
    ):
        for run in runs:
            kinds[run.start() : run.end()] = kind
    return kinds


@compiled
def add_byte(pending: int, byte: int) -> tuple[int, int]:
    """Read UTF-8: the bytes pending after `byte`, and the character if it completes one.

    Pending bytes are packed into one number. It is INVALID if no character can start so.
    """
    count = 1 + (pending > 0) + (pending > 0xFF) + (pending > 0xFFFF)
    packed = pending << 8 | byte
    lead = packed >> 8 * (count - 1)
    low = 0xA0 if pending == 0xE0 else 0x90 if pending == 0xF0 else 0x80
    high = 0x9F if pending == 0xED else 0x8F if pending == 0xF4 else 0xBF
    if not (low <= byte <= high if pending else 0xC2 <= byte <= 0xF4):
        return INVALID, 0
    if count < 2 + (lead >= 0xE0) + (lead >= 0xF0):
        return packed, 0
    character = lead & 0x7F >> count
    for i in range(count - 2, -1, -1):
        character = character << 6 | packed >> 8 * i & 0x3F
    return 0, character
