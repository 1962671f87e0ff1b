"""Cutting a line into sentences. The rules for each language are those of sentencex."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex
import sentencex

from lexmap.text.protected import Protected

Span = tuple[int, int]

# Most lines hold nothing that could end a sentence, but for their last marks.
_MAY_END = regex.compile(r"\p{Sentence_Terminal}\P{L}*+\p{L}|[<\\]")
_END = regex.compile(r"\p{Sentence_Terminal}")
_BLOCKS = "p|div|br|hr|li|[uod]l|d[td]|t[dhr]|table|h[1-6]|title|section|blockquote"
_BREAK = re.compile(rf"</?(?:{_BLOCKS})\b|\\n", re.IGNORECASE)
# sentencex never cuts between a pair of these, but a long quotation has sentences too.
PAIRED = regex.compile(r"(?!(?<=\w)['’]\w)[\p{Quotation_Mark}\p{Ps}\p{Pe}]")
_CLOSERS = regex.compile(
    r"(?:\s*+</[^<>]*+>|\p{Pe}|(?!\p{Pi}\w)(?:\s?»|\p{Quotation_Mark})(?!\p{Cased}))+"
)
_LONG_WORD = regex.compile(r"(?r)(?:\w{7}\.|[^.])\Z")  # Too long for an abbreviation.
_NUMBERING = re.compile(r"\d{1,2}[.)]\s")


def sentence_spans(
    text: str, language: str, protected: Sequence[Protected] = (), whole: Iterable[Span] = ()
) -> list[Span]:
    """The sentences of normalised text. None ends inside a span that is `protected` or `whole`."""
    if not _MAY_END.search(text):
        return [(0, len(text))]
    seen = list(PAIRED.sub(" ", text))
    for start, end in whole:
        seen[start : end - 1] = _END.sub("x", "".join(seen[start : end - 1]))
    cuts = {0, len(text)}
    for start, end, kind in protected:
        breaks = _BREAK.match(text, start) is not None
        seen[start:end] = (" " if kind == "tag" or breaks else "X") * (end - start)
        if breaks:
            cuts |= {start, end}
    for start, end in pairwise(sorted(cuts)):
        sentences = _sentences("".join(seen[start:end]), language)
        for before, after in pairwise(sentences):
            if _is_boundary(before[1], after[1]):
                last = start + before[0] + len(before[1])
                closers = _CLOSERS.match(text, last, start + after[0] + 1)
                cuts.add(closers.end() if closers else last)
    spans = (_stripped(text, *span) for span in pairwise(sorted(cuts)))
    return [(start, end) for start, end in spans if start < end]


def _sentences(text: str, language: str) -> list[tuple[int, str]]:
    found = sentencex.get_sentence_boundaries(language, text)
    spans = (_stripped(text, each["start_index"], each["end_index"]) for each in found)
    return [(start, text[start:end]) for start, end in spans if start < end]


def _stripped(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _is_boundary(before: str, after: str) -> bool:
    """A wrong cut does more harm than a missed one, so `approx. 5` and `"Why?" he asked` hold."""
    if after[0].islower():
        return before[0].islower() or (before[-1] == "." and bool(_LONG_WORD.match(before)))
    if after[0].isdigit():
        return bool(_NUMBERING.match(f"{after} ") or _LONG_WORD.match(before))
    return after[0] not in ",;:"
