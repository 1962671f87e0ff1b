"""Translating lines as people write them, so that nothing of the source is lost."""

import heapq
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lexmap.constraints.spans import with_terms
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible, LexmapError
from lexmap.models.abilities import Loaded
from lexmap.records import Hypothesis
from lexmap.text.normalize import normalize
from lexmap.text.pieces import PieceSegmenter
from lexmap.translate.alphabet import Alphabet
from lexmap.translate.decoders import Outcome
from lexmap.translate.layout import Layout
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
                found = [
                    searcher.distinct(each) if isinstance(each, list) else each
                    for each in searcher(jobs, "")
                ]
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
            return None, (text, constraints)
        if task not in self._alphabets:
            self._alphabets[task] = Alphabet(self._model, task)
        if task:
            places = [None if i is None else max(i - len(task), 0) for i in constraints.places]
            constraints = replace(constraints, places=places)
        return task, (rest, cased(self._model, constraints))


def _as_typed(source: str, found: Hypothesis) -> list[Hypothesis]:
    """A line with nothing to translate keeps even its spaces, unless it would then be two lines."""
    same = not found.terms and source.splitlines() == [source] and normalize(source) == found.text
    return [replace(found, text=source) if same else found]


@dataclass
class _Lines:
    """One call's work on lines that share a task. No sentence is searched twice for the same."""

    alphabet: Alphabet
    searcher: Searcher
    done: dict[Job, Outcome] = field(default_factory=dict)

    def translate(self, lines: Sequence[Job]) -> list[Outcome]:
        layouts, jobs = [], []
        for text, constraints in lines:
            terms = [*constraints.phrases, *constraints.forbid]
            layout = Layout.of(text, self.alphabet.language, terms)
            several = len(layout.spans) > 1
            own = shares(layout, constraints, self._best) if several else [constraints]
            layouts.append(layout)
            jobs.append(list(zip(layout.sentences, own, strict=True)))
        outcomes = iter(self._sentences([job for line in jobs for job in line]))
        return [
            self._joined(layout, constraints, [next(outcomes) for _ in layout.spans])
            for (_, constraints), layout in zip(lines, layouts, strict=True)
        ]

    def _best(self, jobs: Sequence[Job]) -> list[Hypothesis | None]:
        return [found[0] if isinstance(found, list) else None for found in self._sentences(jobs)]

    def _sentences(self, jobs: Sequence[Job]) -> list[Outcome]:
        new = {
            job: Sentence(*job, self.alphabet)
            for job in dict.fromkeys(jobs)
            if job not in self.done
        }
        self.done |= {job: [each.unchanged] for job, each in new.items() if each.unchanged}
        waiting = {job: each for job, each in new.items() if not each.unchanged}
        first = self._searched({job: (s.source, s.constraints) for job, s in waiting.items()})
        # Most models copy a stand-in unasked, and each required term slows the search.
        second = self._searched(
            {
                job: (sentence.source, terms)
                for job, sentence in waiting.items()
                if self._lacks(sentence, first[job]) and (terms := sentence.forcing())
            }
        )
        for job, sentence in waiting.items():
            lists = [each for each in (second.get(job), first[job]) if isinstance(each, list)]
            found = next(filter(None, map(sentence.restored, lists)), None)
            self.done[job] = self.searcher.distinct(found) if found else _failure(first[job])
        return [self.done[job] for job in jobs]

    def _searched(self, jobs: dict[Job, Job]) -> dict[Job, Outcome]:
        return dict(zip(jobs, self.searcher(list(jobs.values()), self.alphabet.task), strict=True))

    def _lacks(self, sentence: Sentence, found: Outcome) -> bool:
        if isinstance(found, LexmapError) or not self.searcher.search.enforces_terms:
            return False
        return any(map(sentence.lacks, found[: self.searcher.nbest]))

    def _joined(self, layout: Layout, constraints: Constraints, outcomes: list[Outcome]) -> Outcome:
        if layout.spans[0] == (0, len(layout.text)):
            return outcomes[0]
        lists = []
        for outcome in outcomes:
            if isinstance(outcome, LexmapError):
                return outcome
            lists.append(outcome[: self.searcher.nbest])
        joined = [_as_one(layout, parts) for parts in _choices(lists, self.searcher)]
        joined.sort(key=lambda each: -each.score)
        return self.searcher.distinct(with_terms(joined, constraints, True)) or _failure([])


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


def _failure(outcome: Outcome) -> LexmapError:
    if isinstance(outcome, LexmapError):
        return outcome
    return Infeasible("no output still meets the constraints once the whole line is put together")
