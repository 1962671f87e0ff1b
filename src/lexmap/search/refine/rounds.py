"""Each round deletes tokens, inserts placeholders and fills them, until a draft comes again."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import DEAD, START
from lexmap.constraints.phrases import usable_terms
from lexmap.constraints.spelling import speller_of
from lexmap.records import Hypothesis
from lexmap.search.beams import hypothesis
from lexmap.search.problems import Problem
from lexmap.search.refine import RefineOptions
from lexmap.search.successors import Successors
from lexmap.stopping import check_stop
from lexmap.text.vocabulary import UNK

_FREE = -1


def refine(problems: Sequence[Problem], options: RefineOptions) -> list[list[Hypothesis]]:
    """One output for each sentence, or none if its last draft breaks the constraints."""
    editor = problems[0].network.editor([problem.source for problem in problems])
    drafts = list(map(Draft, problems))
    rows = [i for i, draft in enumerate(drafts) if len(draft.tokens) <= draft.problem.limit]
    results = list(rows)

    def tokens() -> list[list[int]]:
        return [drafts[i].tokens.tolist() for i in rows]

    for number in range(options.rounds):
        if not rows:
            break
        check_stop()
        for i, odds in zip(rows, editor.deletions(rows, tokens()) if number else (), strict=False):
            drafts[i].delete(odds)
        for i, logprobs in zip(rows, editor.insertions(rows, tokens()), strict=True):
            drafts[i].insert(logprobs, options.gap_penalty)
        barred = np.array([drafts[i].barred for i in rows])
        for i, words in zip(rows, editor.words(rows, tokens(), barred), strict=True):
            drafts[i].fill(words)
        rows = [i for i in rows if drafts[i].is_new()]

    rows = [i for i in results if drafts[i].sound]
    found: list[list[Hypothesis]] = [[] for _ in problems]
    for i, ids, logprob in zip(
        rows, tokens(), editor.scores(rows, tokens()) if rows else (), strict=True
    ):
        found[i] = [hypothesis(problems[i].vocabulary, ids, logprob, options.length_exponent)]
    return found


class Draft:
    """It starts as the terms, in their listed order and each in its first form that can be used.

    Attributes:
        terms: For each token, the number of the term that it spells. Those are never deleted, and
            nothing is inserted among them.
        barred: The tokens that it is not filled with.
        sound: Whether it met the constraints when it was last filled.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, vocabulary = problem, problem.vocabulary
        speller = speller_of(vocabulary)
        spelt = [speller.spelling(t[0]).usual for t in usable_terms(problem.constraints, speller)]
        self.tokens = np.array([token for term in spelt for token in term], np.int64)
        self.terms = np.repeat(np.arange(len(spelt)), list(map(len, spelt)))
        self.barred = np.isin(np.arange(len(vocabulary)), vocabulary.special)
        self.sound = False
        self._successors = Successors(problem.automaton, vocabulary.eos)
        self._seen: set[tuple[bytes, int]] = set()

    def _keep(self, kept: NDArray[np.bool_]) -> None:
        self.tokens, self.terms = self.tokens[kept], self.terms[kept]

    def delete(self, odds: NDArray[np.floating]) -> None:
        self._keep((odds[: len(self.tokens)] <= 0) | (self.terms != _FREE))

    def insert(self, logprobs: NDArray[np.floating], gap_penalty: float) -> None:
        """`logprobs[g, n]` is for n tokens in the gap before token g."""
        own = logprobs[: len(self.tokens) + 1].copy()
        own[:, 0] -= gap_penalty if len(self.tokens) else np.inf
        counts = own.argmax(1)
        counts[1:-1][(self.terms[1:] == self.terms[:-1]) & (self.terms[1:] != _FREE)] = 0
        room = max(self.problem.limit, self.problem.most) - len(self.tokens)
        gaps = np.repeat(np.arange(len(counts)), counts)[:room]
        self.tokens = np.insert(self.tokens, gaps, UNK)
        self.terms = np.insert(self.terms, gaps, _FREE)

    def fill(self, words: NDArray[np.int64]) -> None:
        """A new token may make a term part of a longer word, or write a ban. Then it goes again."""
        self.tokens = words[: len(self.tokens)].copy()
        spoilers = self._spoilers()
        self.sound = spoilers is not None
        if spoilers:
            if self.problem.constraints.forbid:  # Or the next round would write the same.
                self.barred[self.tokens[spoilers]] = True
            self._keep(~np.isin(np.arange(len(self.tokens)), spoilers))

    def _spoilers(self) -> list[int] | None:
        """The fewest free tokens without which the automaton accepts it, or None."""
        ways: dict[int, list[int]] = {START: []}
        for i, (token, term) in enumerate(zip(self.tokens.tolist(), self.terms, strict=True)):
            onward = [(self._successors.after(state, token), out) for state, out in ways.items()]
            onward += [(state, [*out, i]) for state, out in ways.items() if term == _FREE]
            ways = {}
            for state, out in sorted(onward, key=lambda way: len(way[1])):
                if state != DEAD:
                    ways.setdefault(state, out)
        return next((out for state, out in ways.items() if self._successors.accepts(state)), None)

    def is_new(self) -> bool:
        """Whether it has never been as it is now."""
        known = len(self._seen)
        self._seen.add((self.tokens.tobytes(), int(self.barred.sum())))
        return len(self._seen) > known
