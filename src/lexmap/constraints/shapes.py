"""Tokens that touch no phrase act alike when their first and last characters do.

Most constraints tell few kinds of character apart, and then have fewer classes and states.
"""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.text import words
from lexmap.text.words import BYTE, INSIDE, KINDS, OPENING, SPACE, SPACED, kind_of

PLACES = range(OPENING + 1)
CONTEXTS = len(PLACES) * KINDS


class View(NamedTuple):
    """What some constraints see of characters.

    A state remembers the text behind it as a *context*, `place * KINDS + kind`.

    Attributes:
        kinds: For each kind, the first that they cannot tell from it.
        openings: Whether it matters where a sentence starts.
        counts: Whether it matters how many words there are.
    """

    kinds: tuple[int, ...]
    openings: bool
    counts: bool


@functools.lru_cache(maxsize=256)
def view_of(spoilers: frozenset[int], openings: bool, counts: bool) -> View:
    marks = [(k == SPACE, [each >> k & 1 for each in spoilers]) for k in range(KINDS)]
    return View(tuple(map(marks.index, marks)), openings, counts)


@functools.lru_cache(maxsize=256)
def contexts(view: View) -> NDArray[np.int64]:
    """[contexts, kinds]: the context after a character."""
    rows = [
        [
            (words.place_after(place, kind) if view.openings else INSIDE) * KINDS + seen
            for kind, seen in enumerate(view.kinds)
        ]
        for place in PLACES
    ]
    return np.repeat(np.array(rows, np.int64), KINDS, 0)


@functools.cache
def in_contexts(spoilers: int, only_opening: bool) -> int:
    """The contexts, as bits, in which a phrase does not start."""
    elsewhere = ~(-1 << KINDS) if only_opening else spoilers
    return sum((spoilers if place == OPENING else elsewhere) << place * KINDS for place in PLACES)


class _Shape(NamedTuple):
    first: int
    last: int
    unfinished: bool
    places: tuple[int, ...]  # Where it leaves a text, from each place.
    words: int  # How many it starts after a space of its own.


class Shapes:
    """`texts` are what tokens write, and `visible` the plain spellings of those."""

    def __init__(
        self, texts: Sequence[str], visible: Sequence[str], unfinished: Iterable[bool]
    ) -> None:
        self._tokens: dict[object, list[int]] = {"": []}
        for token, (text, seen, open_end) in enumerate(
            zip(texts, visible, unfinished, strict=True)
        ):
            shape = text and (_shape(seen, bool(open_end)) if seen else (open_end,))
            self._tokens.setdefault(shape, []).append(token)
        self._size = len(texts)
        self.most_words = 1 + max(text.strip(" ").count(" ") for text in visible)  # Of one token.
        self.seen_by = functools.lru_cache(maxsize=32)(self._seen_by)

    def _seen_by(self, view: View) -> tuple[NDArray[np.int32], list[list[int]]]:
        """Each token's group, and the groups. The first is the special tokens."""
        groups: dict[object, list[int]] = {}
        for shape, tokens in self._tokens.items():
            if isinstance(shape, _Shape):
                first, last = view.kinds[shape.first], view.kinds[shape.last]
                seen = shape.places * view.openings, shape.words * view.counts
                shape = _Shape(first, last, shape.unfinished, *seen)
            groups.setdefault(shape, []).extend(tokens)
        group_of = np.zeros(self._size, np.int32)
        for index, tokens in enumerate(groups.values()):
            group_of[tokens] = index
        return group_of, list(groups.values())


def _shape(text: str, unfinished: bool) -> _Shape | str:
    """A token with part of a character is like no other."""
    if not text.isascii() and words.RUNS[BYTE].search(text):
        return text
    last = kind_of(text[-1])
    if (SPACED | words.UNSPACED) >> last & 1:
        places: tuple[int, ...] = (INSIDE,) * len(PLACES)
    else:
        places = tuple(words.place_at_end(text, place) for place in PLACES)
    return _Shape(kind_of(text[0]), last, unfinished, places, text.rstrip(" ").count(" "))
