"""Where the required terms stand in a finished text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from lexmap.constraints.natural import broken_bans, occurrences
from lexmap.constraints.terms import Constraints, Stem, alternatives
from lexmap.constraints.words import Cautious, cautious, opening_forms
from lexmap.records import Hypothesis, TermSpan
from lexmap.text.occurrences import Text
from lexmap.text.words import folded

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
    """The hypotheses with their `terms`, each spelt as it was asked for, less any that break the
    constraints. An automaton knows no protected spans, so only with `checked` is an output left
    out for having a term inside one."""
    if not constraints:
        return list(found)
    bans = [(ban, False) for ban in constraints.forbid]
    bans += [(form, True) for ban in constraints.forbid for form in opening_forms(ban, constraints)]
    kept = []
    for each in found:
        text = Text(each.text)
        if any(text.find(ban, isinstance(ban, Stem), opening) for ban, opening in bans):
            continue
        if any(broken_bans(text, constraints)):
            continue
        if (spans := _term_spans(text, constraints)) is not None:
            written, spans = _as_asked(each.text, spans)
            if written != each.text and any(span.apart for span in spans):
                spans = _term_spans(Text(written), constraints) or spans
            kept.append(Hypothesis(written, each.tokens, each.logprob, each.score, spans))
        elif not checked and _may_hold(each.text, constraints):
            kept.append(each)
    return kept


def to_search_again(
    constraints: Constraints, found: Sequence[Hypothesis], kept: Sequence[Hypothesis]
) -> Cautious | None:
    """The constraints for a second search, if that could replace what `with_terms` left out."""
    return cautious(constraints) if len(kept) < len(found) else None


def filled_up(kept: list[Hypothesis], more: list[Hypothesis], size: int) -> list[Hypothesis]:
    """What was kept of the first search, and the best of the second, best first."""
    known = {tuple(each.tokens) for each in kept}
    new = [each for each in more if tuple(each.tokens) not in known]
    return sorted([*kept, *new], key=lambda each: -each.score)[:size]


def _may_hold(text: str, constraints: Constraints) -> bool:
    """Whether every term is there, if only in a protected span or too entangled to be placed."""
    bare = Text(text, protect=False)
    options = [_options(bare, term, constraints.language) for term in constraints.require]
    return all(options) and (
        math.prod(map(len, options)) > _MOST_STEPS // 100 or bool(_term_spans(bare, constraints))
    )


def _as_asked(text: str, spans: tuple[TermSpan, ...]) -> tuple[str, tuple[TermSpan, ...]]:
    """The text with the user's apostrophes, widths and joiners in each term, and its new spans."""
    if all(span.form.startswith(span.term) for span in spans):
        return text, spans
    written, done, moved = "", 0, list(spans)
    for i, (term, form, start, end, *_) in sorted(enumerate(spans), key=lambda each: each[1].start):
        key = folded(term)
        same = [n for n in range(len(form) + 1) if folded(form[:n]) == key]
        if same and not text.startswith(term, start):
            form = term + form[same[0] :]
        elif same and len(term) > len(form):  # It ends in what is invisible.
            form, end = str(term), start + len(term)
        written += text[done:start]
        moved[i] = spans[i]._replace(form=form, start=len(written), end=len(written) + len(form))
        written, done = written + form, end
    return written + text[done:], tuple(moved)


def whole_word_starts(phrase: str, text: str) -> list[int]:
    """Where `text` holds `phrase` as whole words, be it in a protected span."""
    return [start for start, _ in Text(text, protect=False).find(phrase, isinstance(phrase, Stem))]


def term_spans(text: str, constraints: Constraints) -> tuple[TermSpan, ...] | None:
    """A span of its own for each required term, in the order of `require`, or else None."""
    return _term_spans(Text(text), constraints)


def _term_spans(text: Text, constraints: Constraints) -> tuple[TermSpan, ...] | None:
    terms = zip(constraints.require, constraints.sources, strict=True)
    options = [_options(text, term, constraints.language, source) for term, source in terms]
    if len(options) == 1 and options[0] and type(options[0][0].term) is not Stem:
        return (options[0][0],)
    order = list(range(len(options)))
    if not constraints.ordered:  # Those with the least choice go first, which spares most retries.
        order.sort(key=lambda i: len(options[i]))
    for spans in assignments([options[i] for i in order], constraints.ordered):
        listed = [span for _, span in sorted(zip(order, spans, strict=True))]
        return tuple(_with_ending(text, s, listed) if type(s.term) is Stem else s for s in listed)
    return None


def _options(
    text: Text, term: str | Sequence[str], language: str, source: str | None = None
) -> list[TermSpan]:
    return [
        TermSpan(phrase, text.text[start:end], start, end, source, apart)
        for phrase in alternatives(term)
        for start, end, apart in occurrences(text, phrase, language)
    ]


def _with_ending(text: Text, stem: TermSpan, others: Sequence[TermSpan]) -> TermSpan:
    """An ending stops short of the next term."""
    end = min([text.end_of_word(stem.end), *(s.start for s in others if s.start >= stem.end)])
    return stem._replace(form=text.text[stem.start : end], end=end)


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
