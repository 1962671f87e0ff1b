"""Placing the spaces between tokenised words so that the constraints hold on the result.

Places count the characters of the words alone. A gap is a place where one word ends and the next
begins, and only there may a space come or go.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lexmap.constraints.spans import assignments
from lexmap.constraints.terms import Constraints, Stem, alternatives
from lexmap.constraints.words import edges_of
from lexmap.text.occurrences import Text
from lexmap.text.words import SPACED, UNSPACED, find_all, folded, is_of


class _Span(NamedTuple):
    start: int
    end: int
    spaces: frozenset[int]  # The term's own, and those that keep letters off its ends.


def spaced_text(words: Iterable[tuple[str, bool]], constraints: Constraints) -> str | None:
    """The words, each with its usual space or none before it, unless a term needs otherwise.

    None if no spacing meets the constraints.
    """
    line = _Line(list(words))
    options = [
        sorted(
            (span for phrase in alternatives(term)
             for span in line.spans(phrase)),
            key=lambda span: (line.changes(span), span.end),
        )
        for term in constraints.require
    ]  # fmt: skip
    for spans in assignments(options, constraints.ordered):
        if (text := line.text(spans, constraints.forbid)) is not None:
            return text
    return None


class _Line:
    def __init__(self, words: Sequence[tuple[str, bool]]) -> None:
        self.characters = "".join(word for word, _ in words)
        starts = list(accumulate((len(word) for word, _ in words), initial=0))
        self.gaps = set(starts[1:-1])
        self.usual = {start for start, (_, space) in zip(starts, words, strict=False) if space}
        self.read = Text(self.characters, protect=False)

    def _is_of(self, place: int, kinds: int) -> bool:
        return place >= 0 and is_of(self.characters[place : place + 1], kinds)

    def spans(self, phrase: str) -> Iterator[_Span]:
        """Where some spacing makes `phrase` appear as whole words, without fusing two words."""
        parts, (before, after) = folded(phrase).split(), edges_of(phrase)
        for first in find_all(self.read.key, "".join(parts)):
            start, *_ = self.read.span(first, first + 1)
            *inner, end = (self.read.span(first, first + n)[1] for n in accumulate(map(len, parts)))
            spaces = set(inner)
            if self._is_of(start - 1, before.joined):
                spaces.add(start)
            if self._is_of(end, after.joined):
                spaces.add(end)
            closed = self.gaps.intersection(range(start + 1, end)) - spaces
            splits = any(not self._is_of(i - 1, UNSPACED) for i in spaces - self.gaps)
            if not splits and not any(
                self._is_of(i - 1, SPACED) and self._is_of(i, SPACED) for i in closed
            ):
                yield _Span(start, end, frozenset(spaces))

    def changes(self, span: _Span) -> int:
        inside = self.usual.intersection(range(span.start + 1, span.end))
        return len(inside - span.spaces) + len(span.spaces - self.usual)

    def text(self, spans: Sequence[_Span], bans: Sequence[str]) -> str | None:
        """A ban that only closing a gap has made is undone by opening that gap again."""
        fixed = {place for span in spans for place in range(span.start + 1, span.end)}
        spaces = (self.usual - fixed).union(*(span.spaces for span in spans))
        while True:
            text = "".join(" " * (i in spaces) + c for i, c in enumerate(self.characters))
            read = Text(text)
            found = next((span for ban in bans for span in read.find(ban, type(ban) is Stem)), None)
            if found is None:
                return text
            start, end = (place - text.count(" ", 0, place) for place in found)
            inside = range(start + 1, end)
            closed = self.gaps.intersection(inside) - spaces - fixed
            if not closed:
                return None
            spaces.add(min(closed))
