"""Finding entries in a sentence. Its spans are looked up, so more entries cost no time."""

from collections.abc import Container, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import regex

from lexmap.constraints.words import may_start, may_stop
from lexmap.text.normalize import WORD_CHARACTER

_UNIT = regex.compile(rf"{WORD_CHARACTER}+|\S")
_OPENING = regex.compile(r"(?:^|[.!?:…][\p{Pe}\p{Pf}\p{Pi}\"']* |[。！？]|[ ][\p{Pi}„\"])\W*+\K\w")
_NUMBERING = regex.compile(r"\W*(?:\d[\d.]*|[a-z])[.)] \W*+\K\w")
_HAN = regex.compile(r"\p{Han}{2,}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


class Match(NamedTuple):
    start: int
    end: int
    entry: str

    def overlaps(self, others: Iterable["Match"]) -> bool:
        return any(self.start < other.end and other.start < self.end for other in others)


def spans(text: str, most_units: int, most_characters: int) -> Iterator[tuple[int, int]]:
    """Runs of units, which are words, punctuation marks and Chinese characters."""
    units = [unit.span() for unit in _UNIT.finditer(text)]
    for i, (start, _) in enumerate(units):
        for _, end in units[i : i + most_units]:
            if end - start > most_characters:
                break
            yield start, end


def find(
    text: str,
    entries: Container[str],
    candidates: Iterable[tuple[int, int]],
    capitals: Container[int],
) -> list[Match]:
    """Every span that is an entry as whole words, longest first, and as written first.

    A span that starts at one of `capitals` also matches with a small first letter.
    """
    matches = []
    for start, end in candidates:
        span = text[start:end]
        small = span[0].lower() + span[1:] if start in capitals else span
        for entry in (span,) if small == span else (span, small):
            if entry in entries and may_start(span, text, start) and may_stop(span, text, end):
                matches.append(Match(start, end, entry))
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


def openings(text: str) -> set[int]:
    """Where a word has a capital, or would have one, only because a sentence starts with it."""
    numbered = _NUMBERING.match(text)
    return {each.start() for each in [*_OPENING.finditer(text), *filter(None, [numbered])]}


def whole_chinese_words(text: str, matches: list[Match]) -> list[Match]:
    """Without those that cut across a word, as 和服 does in 和|服务, or are one character of one.

    Two or more characters inside a word do count, as jieba keeps compounds like 中国政府 whole.
    """
    runs = list(_HAN.finditer(text)) if matches and not _KANA.search(text) else []
    if not runs:
        return matches
    import rjieba  # Loading its dictionary takes a moment that other languages should not pay.

    inside: set[int] = set()
    for run in runs:
        ends = accumulate(map(len, rjieba.cut(run[0], False)), initial=run.start())
        inside.update(set(range(*run.span())).difference(ends))

    def whole(start: int, end: int) -> bool:
        if start not in inside and end not in inside:
            return True
        return end - start > 1 and inside.issuperset(range(start + 1, end))

    return [match for match in matches if whole(match.start, match.end)]
