"""A line as its sentences and what stands between them, and their translations as a line again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex

from lexmap.text.protected import Protected, protected_spans
from lexmap.text.sentences import PAIRED, Span, sentence_spans
from lexmap.text.words import find_all

# No model takes a longer sentence, so it is left as it is, for the model to refuse.
MAX_SENTENCE = 20_000

_PICTURES = r"(?:(?=(?![©®™])[\p{Extended_Pictographic}\p{Regional_Indicator}])\X ?){1,20}"
_BULLET = regex.compile(rf"(?:[-–*+>•·▪●■►→]|#{{1,6}}|\(?(?:\d\d?|[a-z])\)) |{_PICTURES}")
_LAST_PICTURES = regex.compile(rf"(?<= |\p{{P}}){_PICTURES}\Z")
_STOP = regex.compile(r"[。！？」』）”]")
_NAME = re.compile(r"</?([^\s<>/]+)")
_NEEDS_NO_SPACE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}。！？」』）]")


@dataclass(frozen=True)
class Layout:
    """`spans` are the sentences of `text`, less the tags, bullets and emoji at their edges."""

    text: str
    spans: Sequence[Span]

    @classmethod
    def of(cls, text: str, language: str, terms: Sequence[str]) -> "Layout":
        """No cut is made in one of `terms`, and nothing that one holds is left at an edge."""
        protected = protected_spans(text)
        whole = [span for term in terms for span in spans_of(term, text)]
        spans = sentence_spans(text, language, protected, whole)
        if len(spans) == 1 and not protected and text[:2].isalpha() and text[-1] in ".?!":
            return cls(text, spans)
        edges = _Edges(text, protected, terms, len(spans) > 1)
        inner = [edges.without(*span) for span in spans]
        return cls(text, [(start, end) for start, end in inner if start < end] or [(0, len(text))])

    @property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def joined(self, translations: Sequence[str]) -> str:
        """The line with these in place of its sentences. Their script decides on a space."""
        line, done = "", 0
        for (start, end), translation in zip(self.spans, translations, strict=True):
            between = self.text[done:start]
            if done and (
                between == " "
                or (not between and _STOP.match(self.text, done - 1) and self.text[start].isalnum())
            ):
                between = "" if _NEEDS_NO_SPACE.match(line[-1]) else " "
            line, done = line + between + translation, end
        return line + self.text[done:]


def spans_of(phrase: str, text: str) -> Iterator[Span]:
    return ((start, start + len(phrase)) for start in find_all(text, phrase))


class _Edges:
    def __init__(
        self, text: str, protected: Sequence[Protected], terms: Sequence[str], several: bool
    ) -> None:
        self._text, self._terms, self._several = text, terms, several
        tags = [span for span in protected if span.kind == "tag" and text[span.start] == "<"]
        self._protected = {i for start, end, _ in protected for i in range(start, end)}
        self._tag_ends = {start: end for start, end, _ in tags}
        self._tag_starts = {end: start for start, end, _ in tags}

    def without(self, start: int, end: int) -> Span:
        while 0 < end - start <= MAX_SENTENCE:
            first, last = self._first(start, end), self._last(start, end)
            if first > start and self._is_free(self._text[start:first]):
                start = first
            elif last < end and self._is_free(self._text[last:end]):
                end = last
            else:
                break
        return start, end

    def _is_free(self, edge: str) -> bool:
        edge = edge.strip()
        return not edge or not any(edge in term or term in edge for term in self._terms)

    def _first(self, start: int, end: int) -> int:
        """Where the sentence goes on after its first edge."""
        text = self._text
        if stop := self._tag_ends.get(start):
            closing = text.find(f"</{_name(text, start)}>", stop, end)
            return stop if closing < 0 or self._only_tags(closing, end) else start
        if bullet := _BULLET.match(text, start, end):
            return bullet.end()
        return start + (text[start] == " " or self._is_unpaired(start, start, end))

    def _last(self, start: int, end: int) -> int:
        text = self._text
        if (tag := self._tag_starts.get(end, -1)) >= start:
            opened = text[tag + 1] == "/" and text.find(f"<{_name(text, tag)}", start, tag) >= 0
            return end if opened else tag
        if pictures := _LAST_PICTURES.search(text, max(start, end - 80), end):
            return pictures.start()
        return end - (text[end - 1] == " " or self._is_unpaired(end - 1, start, end))

    def _only_tags(self, start: int, end: int) -> bool:
        while start < end and (start in self._tag_ends or self._text[start] == " "):
            start = self._tag_ends.get(start, start + 1)
        return start >= end

    def _is_unpaired(self, place: int, start: int, end: int) -> bool:
        """A quotation mark or a bracket whose twin is in another sentence."""
        if not self._several or place in self._protected or not PAIRED.match(self._text, place):
            return False
        marks = (mark.start() for mark in PAIRED.finditer(self._text, start, end))
        return sum(mark not in self._protected for mark in marks) % 2 == 1


def _name(text: str, tag: int) -> str:
    return found[1] if (found := _NAME.match(text, tag)) else ""
