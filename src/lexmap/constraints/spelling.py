"""The ways in which a vocabulary's tokens can spell a phrase."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from lexmap.text.normalize import UNSPACED, WORD_CHARACTER
from lexmap.text.vocabulary import Vocabulary

# Kinds of character. Only a LETTER, which may also be a digit, can spoil a whole word.
SPACE, LETTER, OTHER = range(3)
NEVER = 10**6  # The cost of what cannot be spelt.

_LETTER = regex.compile(WORD_CHARACTER)
_UNSPACED = regex.compile(f"[{UNSPACED}]")
# A whole-word match can neither start nor stop inside one of these.
_ATOM = regex.compile(rf"{WORD_CHARACTER}+|\S")
_SPACES = regex.compile(r"\s+")


@functools.cache
def kind_of(character: str) -> int:
    return SPACE if character == " " else LETTER if _LETTER.match(character) else OTHER


def is_loose(edge: str) -> bool:
    """Whether a phrase with this first or last character may touch a letter on that side."""
    return _UNSPACED.match(edge) is not None


def whole_word_starts(phrase: str, text: str) -> list[int]:
    """Where `text` holds `phrase` as whole words."""
    return [
        i
        for i in _find_all(text, phrase)
        if _may_start(phrase, text, i) and _may_stop(phrase, text, i + len(phrase))
    ]


def _may_start(phrase: str, text: str, i: int) -> bool:
    return i == 0 or kind_of(text[i - 1]) != LETTER or is_loose(phrase[0])


def _may_stop(phrase: str, text: str, i: int) -> bool:
    return i == len(text) or kind_of(text[i]) != LETTER or is_loose(phrase[-1])


def _find_all(text: str, part: str, start: int = 0) -> Iterator[int]:
    while (start := text.find(part, start)) >= 0:
        yield start
        start += 1


class Edge(NamedTuple):
    """`token` writes the phrase from `start` to `end`, and perhaps text `before` and `after` it."""

    start: int
    end: int
    token: int
    before: str = ""
    after: str = ""


class Spelling(NamedTuple):
    """The lists are indexed by how many characters of the phrase have been written."""

    edges: list[Edge]
    cost: list[int]  # The fewest tokens that write the rest.
    credit: list[int]  # How many of the usual pieces are behind.
    offers: list[list[int]]  # The tokens that a search should try next.


class Letters(NamedTuple):
    """Token i writes the characters `codes[starts[i] : starts[i + 1]]`."""

    codes: NDArray[np.int64]
    kinds: NDArray[np.int64]
    starts: NDArray[np.int64]
    unfinished: NDArray[np.bool_]


class Speller:
    """An index of one vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.texts = [_SPACES.sub(" ", text) for text in vocabulary.texts]
        joined = "".join(self.texts)
        self.alphabet = set(joined)
        self.letters = Letters(
            np.fromiter(map(ord, joined), np.int64),
            np.fromiter(map(kind_of, joined), np.int64),
            np.cumsum([0, *map(len, self.texts)]),
            vocabulary.unfinished,
        )
        self._by_atom = defaultdict(list)
        # Tokens that touch no phrase act alike when their first and last characters do.
        shapes: dict[object, list[int]] = {None: []}
        for token, text in enumerate(self.texts):
            for atom in set(_ATOM.findall(text)) or {text}:
                self._by_atom[atom].append(token)
            shape = (
                (kind_of(text[0]), kind_of(text[-1]), vocabulary.unfinished[token])
                if text
                else None
            )
            shapes.setdefault(shape, []).append(token)
        self.shapes = list(shapes.values())  # The first group is the special tokens.
        self.shape_of = np.zeros(len(self.texts), np.int32)
        for index, tokens in enumerate(self.shapes):
            self.shape_of[tokens] = index
        self._longest_atom = max(map(len, self._by_atom))
        self.spelling = functools.lru_cache(maxsize=10_000)(self._spelling)

    def fault(self, phrase: str) -> str | None:
        """Why the vocabulary cannot write `phrase`, if it cannot."""
        if self.spelling(phrase).cost[0] < NEVER:
            return None
        for character in phrase:
            if character not in self.alphabet:
                return (
                    f"the model cannot write {character!r} (U+{ord(character):04X}) in {phrase!r}"
                )
        return f"the model has no pieces that spell {phrase!r}"

    def _spelling(self, phrase: str) -> Spelling:
        edges = sorted(
            edge for token in self._related(phrase) for edge in self._edges(phrase, token)
        )
        cost = [NEVER] * len(phrase) + [0]
        for edge in reversed(edges):
            cost[edge.start] = min(cost[edge.start], 1 + cost[edge.end])
        offers: list[list[int]] = [[] for _ in cost]
        if cost[0] == NEVER:
            return Spelling(edges, cost, [0] * len(cost), offers)

        usable = [edge for edge in edges if cost[edge.end] < NEVER]
        usual = self._usual(phrase, usable, cost)
        credit = [sum(edge.end <= i for edge in usual) for i in range(len(cost))]
        for edge in usual:
            offers[edge.start].append(edge.token)
        # Tokens that bring other text along are offered only where nothing else is as short.
        shortest = set()
        for edge in sorted(usable, key=lambda edge: bool(edge.before or edge.after)):
            clean, cheapest = not (edge.before or edge.after), cost[edge.end] < cost[edge.start]
            gains = cheapest or credit[edge.end] > credit[edge.start]
            if gains if clean else cheapest and edge.start not in shortest:
                offers[edge.start].append(edge.token)
            if clean and cheapest:
                shortest.add(edge.start)
        return Spelling(edges, cost, credit, offers)

    def _related(self, phrase: str) -> set[int]:
        """Every token that could write a part of `phrase`."""
        parts = {
            phrase[i:j]
            for i in range(len(phrase))
            for j in range(i + 1, min(len(phrase), i + self._longest_atom) + 1)
        }
        return {token for part in parts for token in self._by_atom.get(part, ())}

    def _edges(self, phrase: str, token: int) -> Iterator[Edge]:
        text = self.texts[token]
        places = [(0, i) for i in _find_all(text, phrase[0]) if _may_start(phrase, text, i)]
        places += [(start, 0) for start in _find_all(phrase, text[0], 1)]
        if text[0] == " " and text != " ":  # A space after a space adds nothing.
            places += [(space + 1, 1) for space in _find_all(phrase, " ")]
        for start, i in places:
            rest, before = phrase[start:], text[:i].strip()
            if rest.startswith(text[i:]):
                yield Edge(start, start + len(text) - i, token, before)
            elif text.startswith(rest, i) and _may_stop(phrase, text, i + len(rest)):
                yield Edge(start, len(phrase), token, before, text[i + len(rest) :].strip())

    def _usual(self, phrase: str, edges: list[Edge], cost: list[int]) -> list[Edge]:
        """The model's own way to cut the phrase, or else a shortest one."""
        spaced = self.vocabulary.marks_spaces and not is_loose(phrase[0])
        if self.vocabulary.usual_pieces is not None:
            path, end = [], -1 if spaced else 0
            for token in self.vocabulary.usual_pieces(f" {phrase}" if spaced else phrase):
                start, end = end, end + len(self.texts[token])
                path.append(Edge(max(start, 0), min(max(end, 0), len(phrase)), token))
            if "".join(self.texts[edge.token] for edge in path).strip() == phrase:
                return path

        def badness(edge: Edge) -> tuple[bool, int, bool]:
            lacks_space = spaced and edge.start == 0 and self.texts[edge.token][0] != " "
            return lacks_space, cost[edge.end], bool(edge.before or edge.after)

        path = [min((edge for edge in edges if edge.start == 0), key=badness)]
        if badness(path[0])[0] and " " in self._by_atom:
            path.insert(0, Edge(0, 0, self._by_atom[" "][0]))
        while path[-1].end < len(phrase):
            path.append(min((edge for edge in edges if edge.start == path[-1].end), key=badness))
        return path


@functools.lru_cache(maxsize=8)
def speller_of(vocabulary: Vocabulary) -> Speller:
    return Speller(vocabulary)
