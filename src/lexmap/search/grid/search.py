"""The left-to-right searches.

Grid Beam Search (Hokamp and Liu 2017) keeps K prefixes for each length and lane. Dynamic beam
allocation (Post and Vilar 2018) shares K among the lanes. With no terms there is one lane, and
both are plain beam search.
"""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import (
    DEAD,
    LANE,
    OWED,
    START,
    UNSEEN,
    Automaton,
    advance,
    facts,
    lane_count,
    moves,
    offers,
)
from lexmap.constraints.letters import Letters
from lexmap.jit import compiled
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.search.beams import Beams, hypothesis, new_beams, offer, ranked
from lexmap.search.settings import Search
from lexmap.search.stutter import CLEAN, NO_BAR, STUTTERED, TRAIL, Bar, follow
from lexmap.text.vocabulary import Vocabulary

# A prefix's top words may be special or forbidden, so ask for a few more than the beam holds.
_SPARE_WORDS = 4
# A prefix that is this likely to end is not extended. Past its end a model loops, and a loop of
# cheap tokens raises a score that divides by the length.
_SURELY_ENDS = math.log(0.75)


class Step(Protocol):
    def __call__(
        self, parents: Ints, tokens: Ints, asked: Ints, top: int
    ) -> tuple[Ints, NDArray[np.floating]]:
        """Extend prefixes, and score their next token.

        Row r is row `parents[r]` of the last call with `tokens[r]` added; the first call's
        parents are the sentences. A sentence's rows are adjacent. Returns tokens and their
        log-probabilities for each row: those in `asked[r]`, then the `top` best others.
        """


def grid_search(
    step: Step,
    vocabulary: Vocabulary,
    automata: Sequence[Automaton],
    limits: Sequence[int],
    settings: Search,
    bars: Sequence[Bar] | None = None,
) -> list[list[Hypothesis]]:
    """Each sentence's outputs of up to `limits` tokens, best first; none if the search found none.

    There is one call of `step` for each length, for all lanes of all sentences.
    """
    sentences = zip(automata, limits, bars or [NO_BAR] * len(limits), strict=True)
    grids = [_Grid(*sentence, vocabulary.eos, settings) for sentence in sentences]
    active, parents, tokens = grids, np.arange(len(grids)), np.full(len(grids), vocabulary.bos)
    top = grids[0].width + _SPARE_WORDS
    while len(active) > 1:
        ends = np.cumsum([len(grid.asked) for grid in active])
        rows = [slice(end - len(grid.asked), end) for grid, end in zip(active, ends, strict=True)]
        asked = np.full((len(tokens), max(grid.asked.shape[1] for grid in active)), vocabulary.eos)
        for grid, own in zip(active, rows, strict=True):
            asked[own, : grid.asked.shape[1]] = grid.asked
        words, logprobs = step(parents, tokens, asked, top)
        grown = [
            grid.grow(words[own], logprobs[own]) for grid, own in zip(active, rows, strict=True)
        ]
        parents = np.concatenate([new[0] + own.start for new, own in zip(grown, rows, strict=True)])
        tokens = np.concatenate([new[1] for new in grown])
        active = [grid for grid in active if len(grid.asked)]
    for grid in active:  # A sentence on its own needs none of that bookkeeping.
        while len(grid.asked):
            parents, tokens, _ = grid.grow(*step(parents, tokens, grid.asked, top))
    return [grid.hypotheses(vocabulary) for grid in grids]


class _Grid:
    """One sentence's search."""

    def __init__(
        self, automaton: Automaton, limit: int, bar: Bar, eos: int, settings: Search
    ) -> None:
        self.bar, self.trails = bar, np.empty((0, TRAIL), np.int64)
        self.automaton, self.limit, self.eos = automaton, limit, eos
        self.greedy, self.exponent = settings.search == "greedy", settings.length_exponent
        self.shared = settings.search == "dba"
        self.width = 1 if self.greedy else settings.beam
        self.finished = new_beams(1, self.width)
        self.prefixes = np.array([[0], [0], [START]])  # Rows: parents, tokens, states.
        self.logprobs = np.zeros(1)
        self.asked = _asked(automaton, self.prefixes[2], eos)
        self.history: list[tuple[Ints, Floats]] = []

    def grow(self, words: Ints, logprobs: NDArray[np.floating]) -> Ints:
        """Go from the present prefixes to those one token longer, of which there may be none."""
        length, totals = len(self.history), self.logprobs[:, None] + logprobs
        self.history.append((self.prefixes, totals[:, 0]))
        words = np.ascontiguousarray(words)
        if self.bar.on:
            letters = self.automaton.letters
            self.trails = _bar(self.bar, letters, self.trails, self.prefixes, words, totals)
        if self.exponent and self.finished.sizes[0] == self.width:
            totals[logprobs[:, 0] > _SURELY_ENDS, 1:] = -np.inf
        self.prefixes, self.logprobs, self.asked = _grow(
            self.automaton, self.prefixes[2], words, totals, self.finished,
            length, self.limit, self.exponent, self.greedy, self.shared,
        )  # fmt: skip
        return self.prefixes

    def hypotheses(self, vocabulary: Vocabulary) -> list[Hypothesis]:
        found = []
        for row, length, _ in self.finished.entries[0, : self.finished.sizes[0]].tolist():
            logprob, ids = self.history[length][1][row], []
            for prefixes, _ in self.history[length:0:-1]:
                ids.append(prefixes[1, row])
                row = prefixes[0, row]
            found.append(hypothesis(vocabulary, ids[::-1], logprob, self.exponent))
        return ranked(found)


@compiled
def _grow(
    automaton: Automaton,
    states: Ints,
    words: Ints,
    totals: Floats,
    finished: Beams,
    length: int,
    limit: int,
    exponent: float,
    greedy: bool,
    shared: bool,
) -> tuple[Ints, Floats, Ints]:
    """`totals[r, k]` is prefix r with `words[r, k]` added. Column 0 is the end token."""
    class_of, width = automaton.phrases.class_of, finished.scores.shape[1]
    beams = new_beams(lane_count(automaton), width)
    sizes, scores, entries = beams
    best, promise = -np.inf, -np.inf
    for row, state in enumerate(states):
        table = moves(automaton, state)
        for token in words[row]:
            if table[class_of[token]] == UNSEEN:
                advance(automaton, state, class_of[token])
        known = facts(automaton)
        for k in range(1, words.shape[1]):
            after, total = table[class_of[words[row, k]]], totals[row, k]
            lane, owed = known[after, LANE], known[after, OWED]
            fits = after != DEAD and total > -np.inf and length + 1 + owed <= limit
            if fits and (sizes[lane] < width or total > scores[lane, 0]):
                offer(beams, lane, total, row, words[row, k], after)
                best = max(best, total)
                promise = max(promise, total / (length + 2 + owed) ** exponent)
    for row, state in enumerate(states):
        if facts(automaton)[state, OWED] == 0 and totals[row, 0] > (best if greedy else -np.inf):
            offer(finished, 0, totals[row, 0] / (length + 1) ** exponent, row, length, 0)

    if shared:
        _allocate(beams)

    # Stop once no prefix would make the list even if all that it owes, and its end, were certain.
    # A longer ending could still raise a score a little; with exponent 0 it cannot.
    full = finished.sizes[0] == width
    count = 0 if full and (greedy or promise <= finished.scores[0, 0]) else sizes.sum()
    prefixes, logprobs = np.empty((3, count), np.int64), np.empty(count)
    i = 0
    for lane in range(len(sizes) if count else 0):
        for k in range(sizes[lane]):
            logprobs[i] = scores[lane, k]
            for field in range(3):
                prefixes[field, i] = entries[lane, k, field]
            i += 1
    return prefixes, logprobs, _asked(automaton, prefixes[2], words[0, 0])


@compiled
def _bar(
    bar: Bar, letters: Letters, before: Ints, prefixes: Ints, words: Ints, totals: Floats
) -> Ints:
    """Rule out the words that would stutter. Returns the prefixes' trails."""
    trails, verdicts = follow(bar, letters, before, prefixes[0], prefixes[1])
    for row in range(len(words)):
        if verdicts[row] != CLEAN:
            totals[row, 0] = -np.inf
        _, after = follow(bar, letters, trails, np.full(words.shape[1], row), words[row])
        for k in range(1, words.shape[1]):
            if after[k] == STUTTERED:
                totals[row, k] = -np.inf
    return trails


@compiled
def _allocate(beams: Beams) -> None:
    """Cut all lanes together down to one beam's width. They are no longer heaps after this.

    Lanes take turns from the most advanced down, so places that one cannot fill go to the others.
    The likeliest prefix of all gets the second place: with more lanes than places it would
    otherwise be dropped, and the terms would be forced into the first words.
    """
    sizes, scores, entries = beams
    likeliest, top = 0, -np.inf
    for lane in range(len(sizes)):
        order = np.argsort(-scores[lane, : sizes[lane]])
        ranked_scores, ranked_entries = scores[lane][order], entries[lane][order]
        for k in range(sizes[lane]):
            scores[lane, k] = ranked_scores[k]
            for field in range(3):
                entries[lane, k, field] = ranked_entries[k, field]
        if sizes[lane] and scores[lane, 0] > top:
            likeliest, top = lane, scores[lane, 0]

    kept, places = np.zeros_like(sizes), min(scores.shape[1], sizes.sum())
    for turn in range(places):
        for lane in range(len(sizes) - 1, -1, -1):
            if places and kept[lane] == turn < sizes[lane]:
                kept[lane] += 1
                places -= 1
                if places and not kept[likeliest]:
                    kept[likeliest] = 1
                    places -= 1
    for lane in range(len(sizes)):
        sizes[lane] = kept[lane]


@compiled
def _asked(automaton: Automaton, states: Ints, eos: int) -> Ints:
    """For each state: the end token, the tokens that the state offers, and more ends as padding."""
    most = 0
    for state in states:
        most = max(most, len(offers(automaton, state)))
    asked = np.full((len(states), 1 + most), eos)
    for row, state in enumerate(states):
        for k, token_class in enumerate(offers(automaton, state)):
            asked[row, 1 + k] = automaton.phrases.example[token_class]
    return asked
