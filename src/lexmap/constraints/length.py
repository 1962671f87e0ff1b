"""How many words an output is to have. A word is what stands between spaces, as for `wc -w`."""

import re
from collections.abc import Callable
from numbers import Integral
from typing import NamedTuple

from lexmap.errors import LexmapError
from lexmap.text.words import plain

MAX_WORDS = 1000  # As the end of a range, it stands for any number.

_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:%(?=.*%))?\s*(?:([-–])\s*(\d{0,9}))?\s*(%?)\s*")


class Words(NamedTuple):
    """From `fewest` to `most`, both included. If `relative`, in percent of the source's words."""

    fewest: int
    most: int
    relative: bool = False

    def __str__(self) -> str:
        if self.is_open:
            return f"{self.fewest} or more words"
        count = f"{self.fewest}" if self.fewest == self.most else f"{self.fewest} to {self.most}"
        return f"{count} word{'s' * (self.most != 1)}"

    @property
    def is_open(self) -> bool:
        return self.fewest < self.most == MAX_WORDS

    def excess(self, text: str) -> int:
        """How many words `text` has too many; below 0, too few."""
        count = count_words(text)
        return count - max(count if self.is_open else min(count, self.most), self.fewest)

    def less(self, count: int) -> "Words":
        return self._changed(lambda n: n - count)

    def of(self, source: str) -> "Words":
        """As a number of words, for this source."""
        count = count_words(source)
        return self._changed(lambda n: (n * count + 50) // 100) if self.relative else self

    def _changed(self, change: Callable[[int], int]) -> "Words":
        fewest, most = (min(max(change(n), 1), MAX_WORDS) for n in (self.fewest, self.most))
        return Words(fewest, MAX_WORDS if self.is_open else most)


def count_words(text: str) -> int:
    return len(plain(text).split())


def parse_words(value: object) -> Words:
    """From `7`, `(5, 9)`, `"5-9"`, `"5-"` or `"80-90%"`."""
    if isinstance(value, Words):
        return value
    ends, relative = list(value) if isinstance(value, tuple | list) else [value, value], False
    if isinstance(value, str) and (found := _RANGE.fullmatch(value)):
        fewest, dash, most, percent = found.groups()
        ends, relative = [int(fewest), int((most or MAX_WORDS) if dash else fewest)], bool(percent)
    whole = [int(n) for n in ends if isinstance(n, Integral) and not isinstance(n, bool)]
    if not len(whole) == len(ends) == 2:
        raise LexmapError(f"words must be like 7, 5-9, 5- or 80-90%, not {value!r}")
    if not 1 <= whole[0] <= whole[1] <= MAX_WORDS:
        raise LexmapError(f"words must lie from 1 to {MAX_WORDS}, the fewest first, not {value!r}")
    return Words(whole[0], whole[1], relative)
