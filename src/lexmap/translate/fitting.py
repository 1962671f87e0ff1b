"""Fitting natural terms into a sentence, by as few further searches as it takes.

1. The model translates on its own. If that has the terms, it stands.
2. The terms that it lacks are required, in any of their forms.
3. The model is given the source with the terms put into it, as it tends to copy them to the right
   place. The better of the two translations stands.

The constants here and in `hints.py` were chosen with t5-small, on Salesforce's help pages.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from lexmap.constraints.natural import (
    broken_bans,
    contradicts_itself,
    spelt_out,
    to_bar,
    unless_needed,
)
from lexmap.constraints.spans import with_terms
from lexmap.constraints.terms import Constraints, Natural
from lexmap.errors import Infeasible, LexmapError
from lexmap.records import Hypothesis
from lexmap.text.natural import unsplit_imperatives
from lexmap.text.occurrences import Text
from lexmap.translate.decoders import Outcome
from lexmap.translate.hints import hinted, is_better, is_rival
from lexmap.translate.requirements import Require, Requirements
from lexmap.translate.searcher import Job, Searcher

COSTLY = 6.0  # In nats. Past this a term is flagged.
_CHEAP = 0.4  # In nats a token. Below both, a search that is in haste tries no hint.
_MOST_ROUNDS = 8  # Of searches that each find another way round the bans.

_Lists = list[list[Hypothesis]]
_Result = TypeVar("_Result")
# It yields the searches that it needs, and is sent their outcomes.
_Steps = Generator[tuple[Searcher, list[Job]], list[Outcome], _Result]


@dataclass(frozen=True)
class Fitter:
    """`translate` searches sentences under exact constraints.

    Attributes:
        writes: Whether the model can write a phrase.
        scored: The hypotheses of a hinted source, as those of a sentence. Without this, the model
            only ever reads the sentences as they are.
    """

    searcher: Searcher
    translate: Callable[[Sequence[Job], Searcher], list[Outcome]]
    writes: Callable[[str], bool]
    scored: Callable[[Job, list[Hypothesis]], list[Hypothesis]] | None = None

    def __call__(self, jobs: Sequence[Job]) -> list[Outcome]:
        """All sentences take each step at once, so that their searches share batches."""
        hasty, outcomes = self.searcher.hasty(), {}
        steps = [
            _Fitting(self, *job, *hasty).steps() if is_natural(job[1]) else self.once(job)
            for job in jobs
        ]
        waiting = dict(enumerate(map(next, steps)))
        while waiting:
            searcher = next(iter(waiting.values()))[0]
            turn = {i: own for i, (by, own) in waiting.items() if by is searcher}
            found = iter(self.translate([job for own in turn.values() for job in own], searcher))
            for i, own in turn.items():
                del waiting[i]
                try:
                    waiting[i] = steps[i].send([next(found) for _ in own])
                except StopIteration as end:
                    outcomes[i] = end.value
        return [outcomes[i] for i in range(len(jobs))]

    def once(self, job: Job) -> _Steps[Outcome]:
        return (yield self.searcher, [job])[0]


def is_natural(constraints: object) -> bool:
    """What is not `Constraints` at all is left for the search to refuse."""
    return isinstance(constraints, Constraints) and constraints.is_natural


class _Fitting:
    """One sentence. `glance` and `further` are from `Searcher.hasty`."""

    def __init__(
        self, fitter: Fitter, text: str, asked: Constraints, glance: Searcher, further: Searcher
    ) -> None:
        self._fitter, self._text, self._asked = fitter, text, asked
        self._usual, self._glance, self._further = fitter.searcher, glance, further
        self._terms = Requirements(asked, fitter.writes)
        self._bans = dict.fromkeys(ban for ban in asked.forbid if not isinstance(ban, Natural))
        self._error: LexmapError = Infeasible("found no output with an allowed form of each term")

    def steps(self) -> _Steps[Outcome]:
        terms, search = self._terms, self._usual.search
        if not search.enforces_terms or not self._text or contradicts_itself(self._asked):
            # It is refused as it would be with exact terms.
            return (yield from self._fitter.once((self._text, self._asked.fitted("exact"))))
        if search.draws:  # To choose among draws would change their distribution.
            self._bans = dict.fromkeys(spelt_out(self._asked).forbid)
            return (yield from self._forced(terms.natural, [])) or self._error

        for searcher in [self._glance, self._usual] if terms.natural else [self._usual]:
            (free,) = yield from self._searched([terms.whole([])], once_by=searcher)
            if searcher is self._usual or (free and not self._meeting([free[:1]])):
                break
        if not free:
            return self._error
        own, found, lacking = free[0], self._meeting([free]), terms.lacking(free[0].text)
        if not self._meeting([[own]]):
            found = yield from self._forced(lacking, found)
            found = yield from self._hinted(lacking, own, found)
        elif len(found) < self._usual.nbest:
            found = yield from self._forced(terms.natural, found)
        return [self._with_costs(each, own, lacking) for each in found] or self._error

    def _forced(self, items: list[int], known: list[Hypothesis]) -> _Steps[list[Hypothesis]]:
        asked, terms = self._asked, self._terms
        for phrase in asked.only(items).phrases:
            self._ban(unsplit_imperatives(phrase, asked.language))
        freely = [terms.whole(items, compounds=True), *terms.split(items, self._text)]
        for ways in (
            *([] if self._usual.search.draws else [freely]),
            # A stem went on to another word, or a term that was there has gone.
            [terms.whole(terms.natural)],
            # A form is another word where it stands, as the noun `Ebene` is for `eben`.
            [list(asked.fitted("exact").require)],
        ):
            if found := self._meeting([known, *(yield from self._searched(ways))]):
                break
        return found

    def _hinted(
        self, items: list[int], own: Hypothesis, forced: list[Hypothesis]
    ) -> _Steps[list[Hypothesis]]:
        text, scored = self._text, self._fitter.scored
        source = hinted(text, self._asked.only(items))
        is_cheap = forced and _cost(forced[0], own) <= min(COSTLY, _CHEAP * len(own.tokens))
        if not scored or source == text or (is_cheap and self._further is not self._usual):
            return forced
        (free,) = yield from self._searched([self._terms.whole([])], source)
        copies = self._meeting([free])
        if free and not copies:  # The model has translated the hint, or cannot read it.
            ways = [self._terms.whole(items, compounds=True)]
            kept = self._meeting((yield from self._searched(ways, source)))
            copies = [each for each in kept if _cost(each, free[0]) <= COSTLY]
        if not copies or (forced and not is_rival(text, own, forced[0], copies[0])):
            return forced
        best, *others = scored((text, self._asked), copies[: self._usual.nbest])
        if forced and not is_better(own, forced[0], best, items):
            return forced
        return [best, *(h for h in self._meeting([forced, others]) if h.score < best.score)]

    def _searched(
        self, ways: list[Require], source: str = "", once_by: Searcher | None = None
    ) -> _Steps[_Lists]:
        """A natural ban's forms are barred once an output has one, as there may be thousands."""
        for _ in range(1 if once_by else _MOST_ROUNDS):
            bans, ordered, words = list(self._bans), self._asked.ordered, self._asked.words
            terms = (Constraints(each, bans, ordered, words=words) for each in ways)
            jobs = [(source or self._text, each) for each in terms]
            outcomes = yield once_by or self._further, jobs
            self._error = next((e for e in outcomes if isinstance(e, LexmapError)), self._error)
            lists = [each if isinstance(each, list) else [] for each in outcomes]
            for found in (h for each in lists for h in each[: self._usual.nbest]):
                for ban, place in broken_bans(Text(found.text), self._asked):
                    self._bans[str(ban)] = None
                    self._ban(to_bar(found.text, ban, place, self._asked.language))
            if len(self._bans) == len(bans):
                break
        return lists

    def _ban(self, phrases: Sequence[str]) -> None:
        self._bans |= dict.fromkeys(unless_needed(phrases, self._asked))

    def _meeting(self, lists: _Lists) -> list[Hypothesis]:
        """Those that meet the constraints, as one list."""
        found = with_terms((each for own in lists for each in own), self._asked, checked=True)
        if len(lists) > 1:
            found.sort(key=lambda each: -each.score)
        return self._usual.distinct(found)

    def _with_costs(self, found: Hypothesis, own: Hypothesis, lacking: list[int]) -> Hypothesis:
        terms = list(found.terms)
        for i in self._terms.natural:
            cost = _cost(found, own) if i in lacking else 0.0
            terms[i] = terms[i]._replace(cost=cost, costly=cost > COSTLY)
        return replace(found, terms=tuple(terms))


def _cost(found: Hypothesis, own: Hypothesis) -> float:
    return max(own.logprob - found.logprob, 0.0)
