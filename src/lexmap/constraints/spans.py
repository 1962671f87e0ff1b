"""Where the required terms stand in a finished text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from lexmap.constraints.terms import Constraints, Stem, alternatives
from lexmap.constraints.words import LETTER, kind_of, whole_word_starts
from lexmap.records import Hypothesis, TermSpan

# Terms that overlap in many ways could take exponential time to be given spans of their own.
_MOST_STEPS = 100_000


class _Extent(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


Span = TypeVar("Span", bound=_Extent)


def with_terms(
    found: Iterable[Hypothesis], constraints: Constraints, checked: bool
) -> list[Hypothesis]:
    """The hypotheses with their `terms`. With `checked`, less any that break the constraints."""
    if not constraints:
        return list(found)
    kept = []
    for each in found:
        spans = term_spans(each.text, constraints)
        if not checked or (spans is not None and not _holds_a_ban(each.text, constraints)):
            kept.append(Hypothesis(each.text, each.tokens, each.logprob, each.score, spans or ()))
    return kept


def _holds_a_ban(text: str, constraints: Constraints) -> bool:
    return any(whole_word_starts(ban, text) for ban in constraints.forbid)


def term_spans(text: str, constraints: Constraints) -> tuple[TermSpan, ...] | None:
    """A span of its own for each required term, in the order of `require`, or else None."""
    options = [
        [
            _span(text, phrase, start)
            for phrase in alternatives(term)
            for start in whole_word_starts(phrase, text)
        ]
        for term in constraints.require
    ]
    if len(options) == 1:
        return (options[0][0],) if options[0] else None
    order = list(range(len(options)))
    if not constraints.ordered:  # Those with the least choice go first, which spares most retries.
        order.sort(key=lambda i: len(options[i]))
    for spans in assignments([options[i] for i in order], constraints.ordered):
        return tuple(span for _, span in sorted(zip(order, spans, strict=True)))
    return None


def _span(text: str, phrase: str, start: int) -> TermSpan:
    end = start + len(phrase)
    while isinstance(phrase, Stem) and end < len(text) and kind_of(text[end]) == LETTER:
        end += 1
    return TermSpan(phrase, text[start:end], start, end)


def assignments(options: Sequence[Sequence[Span]], ordered: bool) -> Iterator[list[Span]]:
    """The ways to give each term a span of its own, those with the earliest options first."""
    waiting: list[list[Span]] = [[]] if all(options) else []
    for _ in range(_MOST_STEPS):
        if not waiting:
            return
        chosen = waiting.pop()
        if len(chosen) == len(options):
            yield chosen
            continue
        waiting += [
            [*chosen, span]
            for span in reversed(options[len(chosen)])
            if all(c.end <= span.start or (span.end <= c.start and not ordered) for c in chosen)
        ]
