"""Fitting natural terms into a sentence, by as few further searches as it takes.

1. The model translates on its own. If that has the terms, it stands.
2. The terms that it lacks are required, in any of their forms.
3. If that cost much, the model is given the source with the terms put into it, as it tends to copy
   them to the right place. The better of the two translations stands.

The constants were chosen with t5-small, on sentences of Salesforce's help pages.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from lexmap.constraints.natural import (
    broken_bans,
    contradicts_itself,
    forms_of,
    spelt_out,
    unless_needed,
)
from lexmap.constraints.spans import term_spans, with_terms
from lexmap.constraints.terms import MAX_TERMS, Constraints, Natural, Stem, alternatives
from lexmap.errors import Infeasible, LexmapError
from lexmap.records import Hypothesis
from lexmap.text.inflections import inflections_of
from lexmap.text.natural import unsplit_imperatives, written_forms
from lexmap.text.occurrences import Text
from lexmap.translate.decoders import Outcome
from lexmap.translate.hints import hinted, is_untranslated, keeps_own_word
from lexmap.translate.searcher import Job, Searcher

# In nats. Past the first a hint is tried, and past the second a term is flagged.
_WORTH_A_HINT, COSTLY = 6.0, 6.0
_MOST_ROUNDS = 8  # Of searches that each find another way round the bans.

_Require = list[str | Sequence[str]]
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
    def __init__(
        self, fitter: Fitter, text: str, asked: Constraints, glance: Searcher, further: Searcher
    ) -> None:
        self._fitter, self._text, self._asked = fitter, text, asked
        self._glance, self._further = glance, further
        self._natural = [
            i
            for i, term in enumerate(asked.require)
            if any(isinstance(phrase, Natural) for phrase in alternatives(term))
        ]
        self._bans = dict.fromkeys(ban for ban in asked.forbid if not isinstance(ban, Natural))
        self._error: LexmapError = Infeasible("found no output with an allowed form of each term")

    def steps(self) -> _Steps[Outcome]:
        wanted, search = self._fitter.searcher.nbest, self._fitter.searcher.search
        if not search.enforces_terms or not self._text or contradicts_itself(self._asked):
            # It is refused as it would be with exact terms.
            return (yield from self._fitter.once((self._text, self._asked.fitted("exact"))))
        if search.draws:  # To choose among draws would change their distribution.
            self._bans = dict.fromkeys(spelt_out(self._asked).forbid)
            (drawn,) = yield from self._searched([self._forced(self._natural)])
            return self._meeting([drawn]) or self._error

        usual = self._fitter.searcher
        for searcher in [self._glance, usual] if self._natural else [usual]:
            (free,) = yield from self._searched([self._forced([])], searcher)
            if searcher is usual or (free and not self._meeting([free[:1]])):
                break
        if not free:
            return self._error
        own, found = free[0], self._meeting([free])
        lacking = self._lacking(own.text)
        if not self._meeting([[own]]):
            found = yield from self._with_terms(own, lacking, found)
        elif len(found) < wanted:
            found = yield from self._with_terms(own, self._natural, found)
        return [self._with_costs(each, own, lacking) for each in found] or self._error

    def _with_terms(
        self, own: Hypothesis, lacking: list[int], known: list[Hypothesis]
    ) -> _Steps[list[Hypothesis]]:
        asked, text = self._asked, self._text
        for phrase in asked.only(lacking).phrases:
            self._ban(unsplit_imperatives(phrase, asked.language))
        ways = [self._forced(lacking, compounds=True), *self._split(lacking)]
        found = self._meeting([known, *(yield from self._searched(ways))])
        if not found:  # A stem went on to another word, or a term that was there has gone.
            found = self._meeting((yield from self._searched([self._forced(self._natural)])))

        source, scored = hinted(text, asked.only(lacking)), self._fitter.scored
        if not scored or source == text or (found and _cost(found[0], own) < _WORTH_A_HINT):
            return found
        copies = self._meeting((yield from self._searched([(source, self._forced([])[1])])))
        if not copies or (
            found
            and (copies[0].text == found[0].text or is_untranslated(text, own.text, copies[0].text))
        ):
            return found
        best, *others = scored((text, asked), copies[: self._fitter.searcher.nbest])
        if found and _cost(best, found[0]) and best.score < found[0].score:
            terms = [best.terms[i] for i in lacking]
            if not keeps_own_word(own.text, best.text, terms, found[0].text):
                return found
        return [best, *(h for h in self._meeting([found, others]) if h.score < best.score)]

    def _lacking(self, text: str) -> list[int]:
        """The natural terms that find no span of their own, and any that are the same as those."""
        asked, met = self._asked, [*{*range(len(self._asked.require))} - {*self._natural}]
        for i in self._natural:
            if term_spans(text, asked.only(more := sorted([*met, i]))) is not None:
                met = more
        missed = [asked.require[i] for i in self._natural if i not in met]
        return [
            i for i in self._natural if missed and (asked.ordered or asked.require[i] in missed)
        ]

    def _forced(self, items: Sequence[int], compounds: bool = False) -> tuple[str, _Require]:
        """The exact terms, and these natural ones. With `compounds`, a noun may start one."""
        inflections, require = inflections_of(self._asked.language), []
        for i, term in enumerate(self._asked.require):
            if i not in self._natural:
                require.append(term)
            elif i in items:
                leads = compounds and all(
                    inflections.leads_compounds(phrase.split()[-1]) for phrase in alternatives(term)
                )
                forms = self._writable(forms_of(term, self._asked.language))
                require.append(_stems(forms) if leads else forms)
        return self._text, require

    def _split(self, items: Sequence[int]) -> list[tuple[str, _Require]]:
        """A search with the verbs apart from their particles, if there are such verbs."""
        asked, whole = self._asked, []
        parts: _Require = []
        for i in items:
            natural = (p for p in alternatives(asked.require[i]) if isinstance(p, Natural))
            ways = [w for p in natural for w in written_forms(str(p), asked.language) if w.later]
            if ways:  # Without a stop in the source, the particle may end the output.
                bare = [ways[0].later[0].rstrip(".")] if self._text[-1].isalnum() else []
                parts += [self._writable(ways[0].phrases), [*ways[0].later, *bare]]
            else:
                whole.append(i)
        require = [*self._forced(whole, compounds=True)[1], *parts]
        usable = parts and not asked.ordered and len(require) <= MAX_TERMS
        return [(self._text, require)] if usable else []

    def _writable(self, forms: list[str]) -> list[str]:
        """The term itself stays, as the letters that a model lacks are carried through."""
        usable = list(filter(self._fitter.writes, forms))
        return usable if forms[0] in usable else [*usable, *forms[:2]]

    def _searched(
        self, ways: list[tuple[str, _Require]], once_by: Searcher | None = None
    ) -> _Steps[_Lists]:
        """A natural ban's forms are barred once an output has one, as there may be thousands."""
        for _ in range(1 if once_by else _MOST_ROUNDS):
            bans, ordered = list(self._bans), self._asked.ordered
            jobs = [(source, Constraints(terms, bans, ordered)) for source, terms in ways]
            outcomes = yield once_by or self._further, jobs
            self._error = next((e for e in outcomes if isinstance(e, LexmapError)), self._error)
            lists = [each if isinstance(each, list) else [] for each in outcomes]
            for found in (h for each in lists for h in each[: self._fitter.searcher.nbest]):
                for ban, place in broken_bans(Text(found.text), self._asked):
                    self._bans[str(ban)] = None
                    self._ban(forms_of(ban, self._asked.language))
                    self._ban([found.text[slice(*place.apart or place[:2])]])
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
        return self._fitter.searcher.distinct(found)

    def _with_costs(self, found: Hypothesis, own: Hypothesis, lacking: list[int]) -> Hypothesis:
        terms = list(found.terms)
        for i in self._natural:
            cost = _cost(found, own) if i in lacking else 0.0
            terms[i] = terms[i]._replace(cost=cost, costly=cost > COSTLY)
        return replace(found, terms=tuple(terms))


def _stems(forms: list[str]) -> list[str]:
    """The fewest that allow all the forms."""
    return [
        Stem(f) for f in forms if not any(f != other and f.startswith(other) for other in forms)
    ]


def _cost(found: Hypothesis, own: Hypothesis) -> float:
    return max(own.logprob - found.logprob, 0.0)
