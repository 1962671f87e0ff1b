"""Finding entries in a sentence. Its spans are looked up, so more entries cost no time.

A source is read more strictly than an output: an entry that is found by mistake forces a wrong
word into the translation.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from lexmap.text.occurrences import Span, Text
from lexmap.text.words import ATOM

_OPENING = regex.compile(
    r"(?:^|[.!?:…][\p{Pe}\p{Pf}\p{Pi}\"'\ufffc]* |[。！？]|[ ][\p{Pi}„\"]| '(?=\p{Lu}))"
    r"[\W_]*+\K\w"
)
_NUMBERING = regex.compile(r"\W*(?:\d[\d.]*|[a-z])[.)] [\W_]*+\K\w")
_HAN = regex.compile(r"\p{Han}{2,}")
_LETTER = r"[\p{Word_Break=ALetter}\p{Word_Break=Hebrew_Letter}\p{M}]"
# `add-on`, `64-bit`, `R&D` and `col·legi` are one word each.
_LINK = regex.compile(
    rf"(?<={_LETTER})[-&·](?={_LETTER})|(?<={_LETTER})-(?=\d)|(?<=\d)-(?={_LETTER})"
)
# So are `can't`, `o'clock` and `м'яч`. But `l'eau` holds `eau`, and `dog's` holds `dog`.
_NO_START = regex.compile(rf"(?<={_LETTER}')(?![\p{{Lu}}aeiouyhàâäéèêëìîïòôöùûüæœ]){_LETTER}")
_NO_END = regex.compile(r"(?i)(?<=n)'t\b|(?<=\p{Cyrillic})'(?=[яюєїеё])")


class Match(NamedTuple):
    start: int
    end: int
    entries: tuple[str, ...]

    def overlaps(self, others: Iterable["Match"]) -> bool:
        return any(self.start < other.end and other.start < self.end for other in others)


def spans(text: Text, most_units: int, most_characters: int) -> Iterator[Span]:
    """Runs of units, which are words, numbers, signs and the characters of unspaced scripts."""
    units = [
        unit.span()
        for start, end in pairwise(sorted(text.limits))
        for unit in ATOM.finditer(text.key, start, end)
    ]
    for i, (start, _) in enumerate(units):
        for _, end in units[i : i + most_units]:
            if end - start > most_characters:
                break
            yield start, end


def find(
    text: Text, candidates: Iterable[Span], look_up: Callable[[int, int], tuple[str, ...]]
) -> list[Match]:
    """Every span that has entries and is whole words, longest first."""
    matches = [
        Match(start, end, entries)
        for start, end in candidates
        if (entries := look_up(start, end)) and text.is_whole(start, end)
    ]
    return sorted(matches, key=lambda match: (match.start - match.end, match.start))


def without_overlaps(matches: Iterable[Match]) -> list[Match]:
    """The earlier of two that overlap wins. The result is in the order of the text."""
    taken: list[Match] = []
    covered: set[int] = set()
    for match in matches:
        if covered.isdisjoint(places := range(match.start, match.end)):
            taken.append(match)
            covered.update(places)
    return sorted(taken)


class Source:
    """A sentence to be translated. `text` is read without the marks of access keys."""

    def __init__(self, sentence: str, japanese: bool = False) -> None:
        marked = Text(sentence)
        self.text = marked.without_access_keys()
        if japanese:  # A heading may have no kana to show it.
            self.text.is_japanese = True
        masked = self.text.masked
        numbered = _NUMBERING.match(masked)
        starts = [each.start() for each in [*_OPENING.finditer(masked), *filter(None, [numbered])]]
        # Where a word has a capital, or would have one, only for opening a sentence or a label.
        self.openings = set(starts)
        for mark in marked.access_keys if self.text is not marked else ():
            place = self.text.place_of(mark)
            while place and masked[place - 1].isalpha():
                place -= 1
            self.openings.add(place)
        # The places in sentences that are all in capitals.
        self.capitals: set[int] = set()
        for start, end in pairwise([*sorted(starts), len(masked)]):
            part = masked[start:end].replace("ß", "SS")
            if part.isupper() and sum(map(str.isupper, part)) > 1:
                self.capitals.update(range(start, end))

    def written(self, start: int, end: int) -> str:
        """As the sentence has them, with any joiner or selector that follows."""
        text = self.text
        stop = text.span(end, end + 1)[0] if end < len(text.key) else len(text.text)
        first, last = text.span(start, end)
        return text.text[first:last] + text.text[last:stop].strip("&_~ \u200c\u200d")

    def is_whole(self, match: Match, linked: bool = False) -> bool:
        """With `linked`, it may be part of a word with a hyphen."""
        start, end, _ = match
        masked = self.text.masked
        if _NO_START.match(masked, start) or _NO_END.match(masked, end):
            return False
        links = (_LINK.match(masked, i) for i in (start - 1, start, end) if i >= 0)
        if any(link and (link[0] == "&" or not linked) for link in links):
            return False
        # One character is never part of a Chinese word, but jieba keeps 中国政府 whole.
        inside = self._inside_chinese_words
        if start not in inside and end not in inside:
            return True
        return end - start > 1 and inside.issuperset(range(start + 1, end))

    @cached_property
    def _inside_chinese_words(self) -> set[int]:
        inside: set[int] = set()
        for run in () if self.text.is_japanese else _HAN.finditer(self.text.key):
            import rjieba  # Its dictionary takes a moment that other languages should not pay.

            ends = accumulate(map(len, rjieba.cut(run[0], False)), initial=run.start())
            inside.update(set(range(*run.span())).difference(ends))
        return inside
