"""LexMAP: lexically constrained beam search over a DAT's lattice, summing over paths."""

import numpy as np

from lexmap.config.decoding import Search
from lexmap.constraints.automaton import START, STATE_BUDGET, Automaton, explore, owed_at_start
from lexmap.errors import Infeasible
from lexmap.lattice.graph import Lattice, top_words
from lexmap.lattice.sums import Floats, Ints
from lexmap.records import Hypothesis
from lexmap.search.beams import hypothesis, ranked
from lexmap.search.lexmap_kernel import Bound, Graph, completions, search

# Pruning drops the paths of a hypothesis that are this many nats less likely than the last one in
# the list.
SLACK = 9.0
# The bound is not worth its cost on smaller graphs, or with more states than this.
_SMALLEST_PRUNED = 17
_PRUNING_STATES = 4096
_FIRST_MARGIN = 3.0
_NO_BOUND = Bound(np.empty((0, 0)), np.empty((0, 0)), 0.0)


def lexmap(lattice: Lattice, automaton: Automaton, settings: Search) -> list[Hypothesis]:
    """Up to `settings.beam` distinct outputs, best first. Raises `Infeasible` if there is none."""
    owed, room = owed_at_start(automaton), len(lattice) - 2
    if owed > room:
        raise Infeasible(f"the output needs at least {owed} tokens, but the graph holds {room}")
    ordinary = automaton.phrases.class_of != 0
    top = top_words(lattice.word_logprobs, ordinary, min(settings.top_words, len(ordinary)))
    problem = _Problem(lattice, automaton, settings, *top)
    prune = settings.prune and len(lattice) >= _SMALLEST_PRUNED
    if prune and problem.explore(_PRUNING_STATES):
        found = problem.pruned()
    else:
        found, _ = problem.run(_NO_BOUND, -np.inf)
    return found or _last_resort(lattice, automaton, settings)


def _last_resort(lattice: Lattice, automaton: Automaton, settings: Search) -> list[Hypothesis]:
    """Bans or probabilities of zero can lead every prefix into a dead end.

    So try the best token of every class, and keep only prefixes that have a completion.
    """
    class_of = automaton.phrases.class_of
    best = [top_words(lattice.word_logprobs, class_of == c, 1) for c in np.unique(class_of)[1:]]
    if best:
        tokens, logprobs = (np.hstack(part) for part in zip(*best, strict=True))
        problem = _Problem(lattice, automaton, settings, tokens, logprobs)
        if not problem.explore(STATE_BUDGET):
            raise Infeasible(
                "found no output that meets the constraints, and there are too many terms to "
                "prove that none exists; try a larger beam, or ordered terms"
            )
        if found := problem.run(problem.bound(0.0), -np.inf)[0]:
            return found
    raise Infeasible("no path through the graph meets the constraints")


class _Problem:
    """One lattice, with the words to try at each vertex, crossed with one automaton."""

    def __init__(
        self,
        lattice: Lattice,
        automaton: Automaton,
        settings: Search,
        tokens: Ints,
        logprobs: Floats,
    ) -> None:
        self.vocabulary, self.automaton, self.settings = lattice.vocabulary, automaton, settings
        words, links = lattice.word_logprobs, lattice.link_logprobs
        self.graph = Graph(
            links,
            np.exp(links),
            tokens,
            logprobs,
            np.ascontiguousarray(words[:, automaton.phrases.example], np.float64),
            float(words[0, self.vocabulary.bos]),
            float(words[-1, self.vocabulary.eos]),
        )

    def run(
        self, bound: Bound, floor: float, beam: int | None = None
    ) -> tuple[list[Hypothesis], bool]:
        exponent = self.settings.length_exponent
        outputs, logprobs, dropped = search(
            self.graph, self.automaton, beam or self.settings.beam, exponent, bound, floor
        )
        found = [
            hypothesis(self.vocabulary, [i for i in ids if i >= 0], logprob, exponent)
            for ids, logprob in zip(outputs.tolist(), logprobs.tolist(), strict=True)
        ]
        return ranked(found), dropped

    def explore(self, budget: int) -> bool:
        """Make the table that a bound needs, unless it has more states than `budget`."""
        graph, phrases = self.graph, self.automaton.phrases
        # Each subset of the terms that wait for no other is at least one state.
        if 2 ** int((phrases.waits_for == 0).sum()) > budget / 4:
            return False
        self.best_words = np.full_like(graph.class_logprobs, -np.inf)
        self.best_words[:, phrases.offers] = graph.class_logprobs[:, phrases.offers]
        places = np.arange(len(graph.links))[:, None], phrases.class_of[graph.top_tokens]
        np.maximum.at(self.best_words, places, graph.top_logprobs)
        classes = np.flatnonzero(self.best_words.max(0) > -np.inf)
        self.table, self.owed = explore(self.automaton, classes, budget)
        return len(self.table) > 0

    def bound(self, bonus: float) -> Bound:
        return completions(self.graph, self.best_words, self.table, self.owed, bonus)

    def pruned(self) -> list[Hypothesis]:
        """Search three times: for a typical score, for a full list, and for all that can beat it.

        A score divides by the length, so it cannot be bounded word by word. But a score above x is
        a log-probability above 0 once every token earns a bonus of -x, and that can.
        """
        rough, _ = self._fill(self.bound(0.0), 1)
        if not rough:
            return []
        full, dropped = self._fill(self.bound(self._bonus(rough[0])), self.settings.beam)
        if not dropped:
            return full
        last, exponent = full[-1], self.settings.length_exponent
        bound, lengths = self.bound(self._bonus(last)), np.arange(2, len(self.graph.links))
        floor = (last.score * lengths**exponent + bound.bonus * lengths).min()
        found, _ = self.run(bound, float(floor) - SLACK)
        return found if len(found) == len(full) else self.run(bound, -np.inf)[0]

    def _fill(self, bound: Bound, beam: int) -> tuple[list[Hypothesis], bool]:
        """Widen the margin below the best path until the list is full or nothing was dropped."""
        best, margin = self.graph.start_logprob + bound.leaving[0, START], _FIRST_MARGIN
        while True:
            found, dropped = self.run(bound, best - margin, beam)
            if len(found) == beam or not dropped:
                return found, dropped
            margin *= 1.5

    def _bonus(self, found: Hypothesis) -> float:
        """How much log-probability one more token may cost, for the same score as `found`."""
        return -self.settings.length_exponent * found.logprob / (len(found.tokens) + 1)
