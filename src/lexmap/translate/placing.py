"""Which of a line's sentences each required term belongs in."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from lexmap.constraints.spans import term_spans
from lexmap.constraints.terms import Constraints, alternatives
from lexmap.records import Hypothesis
from lexmap.translate.layout import Layout

Term = str | Sequence[str]
# The best translation of each sentence under its constraints, or None if there is none.
Best = Callable[[Sequence[tuple[str, Constraints]]], list[Hypothesis | None]]

# A term is tried in at most so many sentences, so that time does not grow with terms × sentences.
_MOST_TRIED = 12


def shares(layout: Layout, constraints: Constraints, best: Best) -> list[list[int]]:
    """For each sentence, its items of `require`.

    A term goes to the sentence that has its source. If that is not known, it goes to one whose
    translation has it anyway, or else to the one that loses least probability by it.
    """
    line, starts = _Line(layout.sentences, constraints, best), [span[0] for span in layout.spans]
    earliest = 0
    items: list[list[int]] = [[] for _ in starts]
    for i, (term, place) in enumerate(zip(constraints.require, constraints.places, strict=True)):
        if place is None:
            chosen = line.sentence_for(term, range(earliest, len(starts)))
        else:
            chosen = max(earliest, bisect_right(starts, place) - 1)
        line.terms[chosen].append(term)
        items[chosen].append(i)
        earliest = chosen if constraints.ordered else 0
    return items


class _Line:
    def __init__(self, sentences: list[str], asked: Constraints, best: Best) -> None:
        self._sentences, self._asked, self._best = sentences, asked, best
        self.terms: list[list[Term]] = [[] for _ in sentences]

    def constraints(self, terms: Sequence[Term]) -> Constraints:
        return replace(self._asked, require=terms, words=None, places=(), sources=())

    @cached_property
    def _plain(self) -> list[Hypothesis | None]:
        return self._best([(sentence, self.constraints([])) for sentence in self._sentences])

    def sentence_for(self, term: Term, choices: range) -> int:
        outputs = [found.text if found else "" for found in self._plain]
        for texts in (outputs, self._sentences):
            for i in choices:
                if self._has_to_spare(texts[i], term, self.terms[i]):
                    return i
        wanted = _trigrams(" ".join(alternatives(term)))
        tried = sorted(
            [i for i in choices if (found := self._plain[i]) and found.tokens] or choices[:1],
            key=lambda i: -(wanted & _trigrams(f"{self._sentences[i]} {outputs[i]}")).total(),
        )[:_MOST_TRIED]
        copies = [self.constraints([term] * (self.terms[i].count(term) + 1)) for i in tried]
        forced = self._best([(self._sentences[i], c) for i, c in zip(tried, copies, strict=True)])

        def loss(i: int, found: Hypothesis | None) -> float:
            free = self._plain[i]
            return free.logprob - found.logprob if free and found else math.inf

        return min(zip(tried, forced, strict=True), key=lambda trial: loss(*trial))[0]

    def _has_to_spare(self, text: str, term: Term, earlier: Sequence[Term]) -> bool:
        """Whether `text` has `term` in a span that no earlier term takes."""
        met = [each for each in earlier if term_spans(text, self.constraints([each]))]
        return term_spans(text, self.constraints([*met, term])) is not None


def _trigrams(text: str) -> Counter[str]:
    small = text.lower()
    return Counter(small[i : i + 3] for i in range(len(small) - 2))
