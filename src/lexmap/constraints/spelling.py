"""The ways in which a vocabulary's tokens can spell a phrase."""

import functools
import re
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lexmap.constraints.letters import letters_of
from lexmap.constraints.shapes import Shapes
from lexmap.constraints.terms import Stem, respelt
from lexmap.constraints.words import spoilers
from lexmap.text.vocabulary import Vocabulary
from lexmap.text.words import ATOM, UNSPACED, find_all, is_of, plain

NEVER = 10**6  # The cost of what cannot be spelt.

_SPACES = re.compile(r"\s+")
_LAST = chr(sys.maxunicode)


@functools.lru_cache(maxsize=10_000)
def as_read(phrase: str) -> str:
    """The characters of `phrase` that the automaton reads."""
    return " ".join(plain(phrase).split())


class Edge(NamedTuple):
    """`token` writes the phrase from `start` to `end`, and perhaps text `before` and `after` it."""

    start: int
    end: int
    token: int
    before: str = ""
    after: str = ""


class Spelling(NamedTuple):
    """The lists are indexed by how many units of the phrase have been written."""

    edges: list[Edge]
    cost: list[int]  # The fewest tokens that write the rest.
    credit: list[int]  # How many of the usual pieces are behind.
    offers: list[list[int]]  # The tokens that a search should try next.
    usual: list[int]  # The usual pieces.


class Speller:
    """An index of one vocabulary.

    Positions in a phrase count the *units* of its plain spelling: characters, or bytes if tokens
    can split a character.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        written = [_SPACES.sub(" ", text) for text in vocabulary.texts]
        self.letters = letters_of(written, vocabulary.unfinished)
        self._in_bytes = len(self.letters.every) > 0
        visible = [text if text.isascii() else _SPACES.sub(" ", plain(text)) for text in written]
        self.texts = [self.units(text) for text in visible]
        self._alphabet = set("".join(self.texts))
        self._by_atom = defaultdict(list)
        for token, text in enumerate(self.texts):
            for atom in set(ATOM.findall(text)) or {text}:
                self._by_atom[atom].append(token)
        self._atoms = sorted(self._by_atom)
        self._longest_atom = max(map(len, self._by_atom))
        self.shapes = Shapes(written, visible, vocabulary.unfinished)
        self.spelling = functools.lru_cache(maxsize=10_000)(self._spelling)

    def units(self, text: str) -> str:
        if not self._in_bytes:
            return text
        return text.encode(errors="surrogateescape").decode("ascii", "surrogateescape")

    def writes(self, phrase: str) -> bool:
        known = self._alphabet.issuperset(self.units(as_read(phrase)))
        return known and self.spelling(phrase).cost[0] < NEVER

    def fault(self, phrase: str) -> str | None:
        """Why the vocabulary cannot write `phrase`, if it cannot."""
        if self.writes(phrase):
            return None
        for letter in phrase:
            if not self._alphabet.issuperset(self.units(plain(letter))):
                return f"the model cannot write {letter!r} (U+{ord(letter):04X}) in {phrase!r}"
        return f"the model has no pieces that spell {phrase!r}"

    def _spelling(self, phrase: str) -> Spelling:
        units, ends = respelt(phrase, self.units(as_read(phrase))), spoilers(phrase)
        edges = sorted(e for token in self._related(units) for e in self._edges(units, ends, token))
        cost = [NEVER] * len(units) + [0]
        for edge in reversed(edges):
            cost[edge.start] = min(cost[edge.start], 1 + cost[edge.end])
        offers: list[list[int]] = [[] for _ in cost]
        if cost[0] == NEVER:
            return Spelling(edges, cost, [0] * len(cost), offers, [])

        usable = [edge for edge in edges if cost[edge.end] < NEVER]
        spaced = self.vocabulary.marks_spaces and not is_of(as_read(phrase)[0], UNSPACED)
        usual = (
            self._usual(phrase, spaced)
            or self._usual(as_read(phrase), spaced)
            or self._shortest(usable, cost, spaced)
        )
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
        return Spelling(edges, cost, credit, offers, [edge.token for edge in usual])

    def _related(self, phrase: str) -> set[int]:
        """Every token that could write a part of `phrase`."""
        parts = {
            phrase[i:j]
            for i in range(len(phrase))
            for j in range(i + 1, min(len(phrase), i + self._longest_atom) + 1)
        }
        if isinstance(phrase, Stem):  # A token may write the stem's last letters and an ending.
            for tail in (phrase[i:] for i in range(len(phrase))):
                first = bisect_left(self._atoms, tail)
                parts.update(self._atoms[first : bisect_left(self._atoms, tail + _LAST, first)])
        return {token for part in parts for token in self._by_atom.get(part, ())}

    def _edges(self, phrase: str, ends: tuple[int, int], token: int) -> Iterator[Edge]:
        text = self.texts[token]
        places = [(0, i) for i in find_all(text, phrase[0]) if not is_of(text[:i][-1:], ends[0])]
        places += [(start, 0) for start in find_all(phrase, text[0], 1)]
        if text[0] == " " and text != " ":  # A space after a space adds nothing.
            places += [(space + 1, 1) for space in find_all(phrase, " ")]
        for start, i in places:
            rest, before = phrase[start:], text[:i].strip()
            if rest.startswith(text[i:]):
                yield Edge(start, start + len(text) - i, token, before)
            elif text.startswith(rest, i) and not is_of(text[i + len(rest) :][:1], ends[1]):
                yield Edge(start, len(phrase), token, before, text[i + len(rest) :].strip())

    def _usual(self, phrase: str, spaced: bool) -> list[Edge]:
        """The model's own way to cut the phrase, if it has one that spells it exactly."""
        cut, units = self.vocabulary.usual_pieces, self.units(as_read(phrase))
        tokens = cut(f" {phrase}" if spaced else str(phrase)) if cut else []
        if tokens and not spaced and self.texts[tokens[0]] == " ":  # SentencePiece always adds one.
            tokens = tokens[1:]
        written = "".join(self.texts[token] for token in tokens)
        if written.strip() != units or not all(self.vocabulary.texts[token] for token in tokens):
            return []
        path, end = [], -written.index(units)
        for token in tokens:
            start, end = end, end + len(self.texts[token])
            path.append(Edge(min(max(start, 0), len(units)), min(max(end, 0), len(units)), token))
        return path

    def _shortest(self, edges: list[Edge], cost: list[int], spaced: bool) -> list[Edge]:
        """A way in the fewest tokens, which starts with a space if it is `spaced`."""

        def badness(edge: Edge) -> tuple[bool, int, bool]:
            lacks_space = spaced and edge.start == 0 and self.texts[edge.token][0] != " "
            return lacks_space, cost[edge.end], bool(edge.before or edge.after)

        path = [min((edge for edge in edges if edge.start == 0), key=badness)]
        if badness(path[0])[0] and " " in self._by_atom:
            path.insert(0, Edge(0, 0, self._by_atom[" "][0]))
        while cost[path[-1].end]:
            path.append(min((edge for edge in edges if edge.start == path[-1].end), key=badness))
        return path


@functools.lru_cache(maxsize=8)
def speller_of(vocabulary: Vocabulary) -> Speller:
    return Speller(vocabulary)
