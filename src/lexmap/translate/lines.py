"""Translating lines as people write them, so that nothing of the source is lost."""

import heapq
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from lexmap.constraints.length import count_words
from lexmap.constraints.spans import with_terms
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.models.abilities import Loaded
from lexmap.records import Hypothesis
from lexmap.text.normalize import normalize
from lexmap.text.pieces import PieceSegmenter
from lexmap.translate.alphabet import Alphabet, can_write
from lexmap.translate.decoders import Outcome
from lexmap.translate.fitting import Fitter, is_natural
from lexmap.translate.languages import in_language, located
from lexmap.translate.layout import Layout
from lexmap.translate.lengths import shared_out
from lexmap.translate.placing import shares
from lexmap.translate.searcher import Job, Searcher
from lexmap.translate.sentence import Sentence
from lexmap.translate.surface import cased


class LineTranslator:
    """Keeps what it has found out about a model's alphabet from one call to the next."""

    def __init__(self, model: Loaded) -> None:
        self._model = model
        self._alphabets: dict[str, Alphabet] = {}

    def translate(
        self, sources: Sequence[str], constraints: Sequence[Constraints | None], searcher: Searcher
    ) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        by_task: dict[str | None, dict[int, Job]] = defaultdict(dict)
        for i, (source, terms) in enumerate(zip(sources, constraints, strict=True)):
            try:
                task, line = self._line(source, searcher.search.accepted(terms))
                by_task[task][i] = line
            except LexmapError as error:
                outcomes[i] = error
        for task, lines in by_task.items():
            jobs = list(lines.values())
            if task is None:
                found = Fitter(
                    searcher, lambda own, by: by(own, ""), partial(can_write, self._model)
                )(jobs)
                found = [searcher.distinct(f) if isinstance(f, list) else f for f in found]
            else:
                found = _Lines(self._alphabets[task], searcher).translate(jobs)
            outcomes.update(zip(lines, found, strict=True))
        for i, outcome in outcomes.items():
            if outcome and isinstance(outcome, list) and not outcome[0].tokens:
                outcomes[i] = _as_typed(sources[i], outcome[0])
        return [outcomes[i] for i in range(len(sources))]

    def _line(self, source: str, constraints: Constraints) -> tuple[str | None, Job]:
        """The line's task, and the rest of it. None stands for a line that is not running text."""
        if not isinstance(source, str):
            raise LexmapError(f"a source must be text, not {source!r}")
        text, reader = normalize(source), self._model.source
        task, rest = reader.task_of(text) if hasattr(reader, "task_of") else ("", text)
        if not rest or type(reader) is PieceSegmenter:
            return None, (text, in_language(self._model, constraints))
        if task not in self._alphabets:
            self._alphabets[task] = Alphabet(self._model, task)
        constraints = located(self._model, text, constraints, task)
        if task:
            constraints = constraints.only(range(len(constraints.require)), len(task))
        return task, (rest, cased(self._model, constraints))


def verbatim_outcomes(
    model: Loaded, sources: Sequence[str], constraints: Sequence[Any], searcher: Searcher
) -> list[Outcome]:
    """For lines that the model is to read as they are. Natural terms still take their forms."""

    def translate(jobs: Sequence[Job], by: Searcher) -> list[Outcome]:
        return by.run([text for text, _ in jobs], [terms for _, terms in jobs], by.options)

    jobs = [
        (text, cased(model, in_language(model, terms)) if is_natural(terms) else terms)
        for text, terms in zip(sources, constraints, strict=True)
    ]
    return Fitter(searcher, translate, partial(can_write, model))(jobs)


def _as_typed(source: str, found: Hypothesis) -> list[Hypothesis]:
    """A line with nothing to translate keeps even its spaces, unless it would then be two lines."""
    same = not found.terms and source.splitlines() == [source] and normalize(source) == found.text
    return [replace(found, text=source) if same else found]


@dataclass
class _Lines:
    """One call's work on lines that share a task. No sentence is searched twice for the same."""

    alphabet: Alphabet
    searcher: Searcher
    done: dict[str, dict[Job, Outcome]] = field(default_factory=dict)  # By the options.

    def translate(self, lines: Sequence[Job]) -> list[Outcome]:
        layouts, items, jobs = [], [], []
        for text, constraints in lines:
            terms = [*constraints.phrases, *constraints.forbid]
            layout = Layout.of(text, self.alphabet.language, terms)
            own = [list(range(len(constraints.require)))]
            own = shares(layout, constraints, self._best) if len(layout.spans) > 1 else own
            layouts.append(layout)
            items.append([i for each in own for i in each])
            sentences = [
                (text[start:end], constraints.only(each, start))
                for (start, end), each in zip(layout.spans, own, strict=True)
            ]
            jobs += self._with_lengths(layout, sentences) if constraints.words else sentences
        outcomes = iter(self._fitted(jobs))
        return [
            self._joined(layout, constraints, order, [next(outcomes) for _ in layout.spans])
            for (_, constraints), layout, order in zip(lines, layouts, items, strict=True)
        ]

    def _with_lengths(self, layout: Layout, sentences: list[Job]) -> list[Job]:
        """Each has the line's length. They share what its bullets and the like leave of that."""
        count = len(sentences)
        words = sentences[0][1].words.less(count_words(layout.joined(["x"] * count)) - count)
        if count == 1:
            return [(text, replace(terms, words=words)) for text, terms in sentences]
        free = self._best([(text, replace(terms, words=None)) for text, terms in sentences])
        usual = [max(1, count_words(each.text)) if each else 1 for each in free]
        return shared_out(words, sentences, usual)

    def _fitted(self, jobs: Sequence[Job]) -> list[Outcome]:
        return Fitter(self.searcher, self._sentences, self.alphabet.writes, self._scored)(jobs)

    def _scored(self, job: Job, found: list[Hypothesis]) -> list[Hypothesis]:
        source = Sentence(job[0], job[1].fitted("exact"), self.alphabet).source
        return self.searcher.scored(self.alphabet.task + source, found)

    def _best(self, jobs: Sequence[Job]) -> list[Hypothesis | None]:
        return [found[0] if isinstance(found, list) else None for found in self._fitted(jobs)]

    def _sentences(self, jobs: Sequence[Job], searcher: Searcher) -> list[Outcome]:
        def searched(jobs: dict[Job, Job]) -> dict[Job, Outcome]:
            return dict(zip(jobs, searcher(list(jobs.values()), self.alphabet.task), strict=True))

        done = self.done.setdefault(repr(searcher.options), {})
        new = {job: Sentence(*job, self.alphabet) for job in dict.fromkeys(jobs) if job not in done}
        done |= {job: [each.unchanged] for job, each in new.items() if each.unchanged}
        waiting = {job: each for job, each in new.items() if not each.unchanged}
        first = searched({job: (s.source, s.constraints) for job, s in waiting.items()})
        # Most models copy a stand-in unasked, and each required term slows the search.
        second = searched(
            {
                job: (sentence.source, terms)
                for job, sentence in waiting.items()
                if self._lacks(sentence, first[job]) and (terms := sentence.forcing())
            }
        )
        for job, sentence in waiting.items():
            lists = [each for each in (second.get(job), first[job]) if isinstance(each, list)]
            found = next(filter(None, map(sentence.restored, lists)), None)
            done[job] = searcher.distinct(found) if found else _failure(first[job])
        return [done[job] for job in jobs]

    def _lacks(self, sentence: Sentence, found: Outcome) -> bool:
        if isinstance(found, LexmapError) or not self.searcher.search.enforces_terms:
            return False
        return any(map(sentence.lacks, found[: self.searcher.nbest]))

    def _joined(
        self, layout: Layout, constraints: Constraints, order: list[int], outcomes: list[Outcome]
    ) -> Outcome:
        """`order` has the items of `require` as the sentences have them."""
        if layout.spans[0] == (0, len(layout.text)):
            return outcomes[0]
        lists = []
        for outcome in outcomes:
            if isinstance(outcome, LexmapError):
                return outcome
            lists.append(outcome[: self.searcher.nbest])
        joined = [
            _with_costs(each, order, parts)
            for parts in _choices(lists, self.searcher)
            for each in with_terms([_as_one(layout, parts)], constraints, True)
        ]
        joined.sort(key=lambda each: -each.score)
        return self.searcher.distinct(joined) or _failure([])


def _choices(lists: Sequence[list[Hypothesis]], searcher: Searcher) -> list[Sequence[Hypothesis]]:
    """The best ways to take one of each list, or for draws, ways that are independent."""
    if searcher.search.draws:
        stream = random.Random(searcher.options.sample_seed)
        columns = [stream.sample(own, len(own)) for own in lists]
        return [[own[i % len(own)] for own in columns] for i in range(searcher.nbest)]
    best: list[tuple[float, tuple[Hypothesis, ...]]] = [(0.0, ())]
    for own in lists:
        longer = ((total + last.score, parts, last) for total, parts in best for last in own)
        top = heapq.nlargest(searcher.nbest, longer, key=lambda each: each[0])
        best = [(total, (*parts, last)) for total, parts, last in top]
    return [parts for _, parts in best]


def _as_one(layout: Layout, parts: Sequence[Hypothesis]) -> Hypothesis:
    """Its score is the mean over the sentences that the model translated."""
    scores = [part.score for part in parts if part.tokens]
    return Hypothesis(
        layout.joined([part.text for part in parts]) if scores else layout.text,
        [token for part in parts for token in part.tokens],
        sum(part.logprob for part in parts),
        sum(scores) / max(len(scores), 1),
    )


def _with_costs(line: Hypothesis, order: list[int], parts: Sequence[Hypothesis]) -> Hypothesis:
    terms = list(line.terms)
    for i, own in zip(order, (term for part in parts for term in part.terms), strict=False):
        terms[i] = terms[i]._replace(cost=own.cost, costly=own.costly)
    return replace(line, terms=tuple(terms))


def _failure(outcome: Outcome) -> LexmapError:
    if isinstance(outcome, LexmapError):
        return outcome
    return Infeasible("no output still meets the constraints once the whole line is put together")
