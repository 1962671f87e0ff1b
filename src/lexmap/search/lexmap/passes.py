"""LexMAP: lexically constrained beam search over a DAT's lattice, summing over paths."""

import copy
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmap.constraints.automaton import (
    START,
    STATE_BUDGET,
    Automaton,
    bank_count,
    explore,
    reordered,
)
from lexmap.errors import Infeasible
from lexmap.lattice.graph import Lattice
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.search.beams import hypothesis, ranked
from lexmap.search.lexmap import LexmapOptions
from lexmap.search.lexmap.bound import NO_BOUND, Bound, best_of_classes, completions
from lexmap.search.lexmap.kernel import Graph, search
from lexmap.search.lexmap.orders import best_paths, has_more_subsets, partial_order
from lexmap.search.lexmap.places import places_of, term_bounds
from lexmap.search.problems import check_room
from lexmap.search.stutter import NO_BLOCKING, Blocking
from lexmap.stopping import stoppable
from lexmap.text.vocabulary import Vocabulary

# The bound is not worth its cost on smaller graphs, or with more states than this.
_SMALLEST_PRUNED = 17
_PRUNING_STATES, _STATES_PER_PLACE = 4096, 150
_FIRST_MARGIN = 3.0
_PREFIXES_PER_PLACE = 30  # Of one length, for each place in the beam.
# With more sets of finished terms than both of these, only likely orders are searched.
_SUBSETS, _SUBSETS_PER_TERM = 16, 2
_WIDTHS = (1, 4)  # Of the searches for those. The first only finds a typical score.


def _slack(beam: int) -> float:
    """Paths that are this many nats less likely than the list's last output are dropped.

    In a longer list scores lie closer together, so its sums must be more exact to keep its order.
    """
    return 6.5 + 1.5 * math.log(beam)


def words_needed(
    automaton: Automaton, vocabulary: Vocabulary, options: LexmapOptions
) -> tuple[NDArray[np.bool_], int, Ints]:
    """All that the search asks about words: the arguments of `top`, and of `columns`."""
    ordinary = automaton.phrases.class_of != 0
    ids = np.append(automaton.phrases.example, [vocabulary.bos, vocabulary.eos])
    return ordinary, min(options.top_words, len(ordinary)), ids


def lexmap(
    lattice: Lattice, automaton: Automaton, options: LexmapOptions, blocking: Blocking = NO_BLOCKING
) -> list[Hypothesis]:
    """Up to `options.beam` distinct outputs, best first. Raises `Infeasible` if there is none."""
    check_room(lattice, automaton)
    ordinary, count, ids = words_needed(automaton, lattice.vocabulary, options)
    columns = lattice.columns(ids)
    problem = _Problem(
        lattice, automaton, blocking, options, columns, *lattice.top(ordinary, count)
    )
    found = _bounded(problem) if options.prune and len(lattice) >= _SMALLEST_PRUNED else None
    if found is None:
        found = problem.run(NO_BOUND, -np.inf)
    if not len(found.logprobs) and blocking.on:
        return lexmap(lattice, automaton, options)
    if not len(found.logprobs):
        found = _last_resort(lattice, automaton, options, columns)
    return ranked(
        [
            hypothesis(lattice.vocabulary, ids[:length], logprob, options.length_exponent)
            for ids, length, logprob in zip(*(part.tolist() for part in found[:3]), strict=True)
        ]
    )


class _Found(NamedTuple):
    """One pass's outputs, of which the first is the worst."""

    outputs: Ints
    lengths: Ints
    logprobs: Floats
    dropped: bool


def _bounded(problem: "_Problem") -> _Found | None:
    """Search with a bound, if one is worth its cost."""
    waits_for, beam = problem.automaton.phrases.waits_for.tolist(), problem.options.beam
    subsets = max(_SUBSETS, _SUBSETS_PER_TERM * len(waits_for))
    counts = max(1, problem.automaton.phrases.most_words)  # Each has its own states.
    if not has_more_subsets(waits_for, subsets):
        # A state costs the same at any beam, while the bound saves more the wider the beam is.
        budget = min(_PRUNING_STATES, _STATES_PER_PLACE * max(beam, 5))
        return problem.pruned() if problem.explore(min(counts * budget, STATE_BUDGET)) else None
    narrowed = problem.in_likely_orders(subsets)
    if not narrowed or not narrowed.explore(min(counts * _PRUNING_STATES, STATE_BUDGET)):
        return None
    found = narrowed.pruned()
    return found if len(found.logprobs) == beam else None


def _last_resort(
    lattice: Lattice, automaton: Automaton, options: LexmapOptions, columns: Floats
) -> _Found:
    """Bans or probabilities of zero can lead every prefix into a dead end.

    So try the best token of every class, and keep only prefixes that have a completion.
    """
    class_of = automaton.phrases.class_of
    best = [lattice.top(class_of == c, 1) for c in np.unique(class_of)[1:]]
    if best:
        tokens, logprobs = (np.hstack(part) for part in zip(*best, strict=True))
        problem = _Problem(lattice, automaton, NO_BLOCKING, options, columns, tokens, logprobs)
        if not problem.explore(STATE_BUDGET):
            raise Infeasible(
                "found no output that meets the constraints, and there are too many terms to "
                "prove that none exists; try a larger beam, or ordered terms"
            )
        found = problem.run(problem.bound(0.0), -np.inf)
        if len(found.logprobs):
            return found
    raise Infeasible("no path through the graph meets the constraints")


class _Problem:
    """One lattice, with the words to try at each vertex, crossed with one automaton."""

    def __init__(
        self,
        lattice: Lattice,
        automaton: Automaton,
        blocking: Blocking,
        options: LexmapOptions,
        columns: Floats,
        tokens: Ints,
        logprobs: Floats,
    ) -> None:
        self.automaton, self.blocking, self.options = automaton, blocking, options
        links, start, end = lattice.link_logprobs, float(columns[0, -2]), float(columns[-1, -1])
        classes = np.ascontiguousarray(columns[:, :-2])
        self.banks = bank_count(automaton)
        self.graph = Graph(links, np.exp(links), tokens, logprobs, classes, start, end)

    def run(self, bound: Bound, floor: float, beam: int | None = None) -> _Found:
        beam, exponent = beam or self.options.beam, self.options.length_exponent
        steps = len(self.graph.links) ** 3 * self.banks * beam
        given = (
            self.graph,
            self.automaton,
            self.blocking,
            beam,
            exponent,
            _PREFIXES_PER_PLACE * beam,
            bound,
            floor,
        )
        return _Found(*stoppable(steps, search, *given))

    def explore(self, budget: int) -> bool:
        """Make the table that a bound needs, unless it has more states than `budget`."""
        phrases = self.automaton.phrases
        # Each subset of the terms that wait for no other is at least one state.
        if 2 ** phrases.waits_for.tolist().count(0) > budget / 4:
            return False
        self.best_words, classes = self._best_words()
        self.table, self.needed = explore(self.automaton, classes, budget)
        return len(self.table) > 0

    def _best_words(self) -> tuple[Floats, Ints]:
        graph, phrases = self.graph, self.automaton.phrases
        top_classes = phrases.class_of[graph.top_tokens]
        return best_of_classes(
            top_classes, graph.top_logprobs, phrases.offers, graph.class_logprobs
        )

    def in_likely_orders(self, subsets: int) -> "_Problem | None":
        """This problem with its terms in a partial order, which leaves only `subsets` of them."""
        graph, costs = self.graph, self.automaton.phrases.term_cost
        places = places_of(self.automaton, *self._best_words(), _PRUNING_STATES)
        if places is None:
            return None
        bonus = 0.0
        for width in _WIDTHS:
            steps = len(costs) * width * (len(places.ends) * graph.links.size + places.words.size)
            given = graph.links, graph.end_logprob, places, len(costs), bonus
            bound = stoppable(steps, term_bounds, *given)
            paths = stoppable(steps, best_paths, graph.links, places, costs, bound, width)
            mean = (graph.start_logprob + paths.score) / (paths.length + 1) - bonus
            if not math.isfinite(mean):
                return None
            bonus = -self.options.length_exponent * mean
        narrowed = copy.copy(self)
        waits_for = partial_order(paths, len(costs), _slack(self.options.beam), subsets)
        narrowed.automaton = reordered(self.automaton, waits_for)
        return narrowed

    def bound(self, bonus: float) -> Bound:
        links, end = self.graph.links, self.graph.end_logprob
        steps = len(self.table) * (links.size + self.best_words.size)
        given = links, end, self.best_words, self.table, self.needed, bonus
        return stoppable(steps, completions, *given)

    def pruned(self) -> _Found:
        """Search three times: for a typical score, for a full list, and for all that can beat it.

        A score divides by the length, so it cannot be bounded word by word. But a score above x is
        a log-probability above 0 once every token earns a bonus of -x, and that can.
        """
        first = self._fill(self.bound(0.0), 1)
        if not len(first.logprobs):
            return first
        full = self._fill(self.bound(self._bonus(first)), self.options.beam)
        if not full.dropped or self.options.rough:
            return full
        exponent = self.options.length_exponent
        bound, lengths = self.bound(self._bonus(full)), np.arange(2, len(self.graph.links))
        score = full.logprobs[0] / (full.lengths[0] + 1) ** exponent
        floor = (score * lengths**exponent + bound.bonus * lengths).min()
        # In a long sentence, a sum over paths can lie further above the best path than the slack.
        margin = max(self._best_path(bound) - float(floor), -_FIRST_MARGIN)
        return self._fill(bound, self.options.beam, margin + _slack(self.options.beam))

    def _best_path(self, bound: Bound) -> float:
        return float(self.graph.start_logprob + bound.leaving[0, START])

    def _fill(self, bound: Bound, beam: int, margin: float = _FIRST_MARGIN) -> _Found:
        """Widen the margin below the best path until the list is full or nothing was dropped."""
        while True:
            floor = self._best_path(bound) - margin  # It overflows where -1e308 stands for -inf.
            found = self.run(bound if math.isfinite(floor) else NO_BOUND, floor, beam)
            if len(found.logprobs) == beam or not found.dropped:
                return found
            margin *= 1.5

    def _bonus(self, found: _Found) -> float:
        """How much log-probability one more token may cost, for the score of the worst output."""
        return float(-self.options.length_exponent * found.logprobs[0] / (found.lengths[0] + 1))
