"""LexMAP: lexically constrained beam search over a lattice, summing over paths."""

from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from lexmap.search.base import BeamOptions, Search, StutterOptions, option
from lexmap.settings import Positive

if TYPE_CHECKING:
    from lexmap.records import Hypothesis
    from lexmap.search.problems import LatticeProblem


class LexmapOptions(StutterOptions, BeamOptions):
    top_words: Positive = option(5, "words to try at each vertex", metavar="V")
    prune: bool = option(True, "search without the bound, which is slower")
    rough: bool = option(False, "stop at the first full list, which is faster")

    @model_validator(mode="after")
    def _rough_needs_the_bound(self) -> Self:
        if self.rough and not self.prune:
            raise ValueError("rough has no effect with prune off")
        return self


def _run(problem: "LatticeProblem", options: LexmapOptions) -> list["Hypothesis"]:
    from lexmap.search.lexmap.passes import lexmap
    from lexmap.search.stutter import NO_BLOCKING, blocking_for

    blocking = blocking_for(problem.constraints) if options.no_stutter else NO_BLOCKING
    return lexmap(problem.lattice, problem.automaton, options, blocking)


def _prefetch(problem: "LatticeProblem", options: LexmapOptions) -> None:
    from lexmap.search.lexmap.passes import words_needed

    problem.lattice.fetch(*words_needed(problem.automaton, problem.lattice.vocabulary, options))


LEXMAP = Search(
    "lattice",
    LexmapOptions,
    _run,
    enforces_terms=True,
    counts_words=True,
    checked=False,
    prefetch=_prefetch,
)
