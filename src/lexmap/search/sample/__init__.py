"""Sampling: `beam` draws, repeats included, which all meet the constraints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lexmap.search.base import BeamOptions, Search, option
from lexmap.settings import Count, Positive

if TYPE_CHECKING:
    from lexmap.records import Hypothesis
    from lexmap.search.problems import LatticeProblem, Problem


class SampleOptions(BeamOptions):
    sample_seed: Count = option(1, "the seed of the draws", flag="--seed")


class TruncatedOptions(SampleOptions):
    top_k: Positive | None = option(None, "draw each next token from the K best", metavar="K")
    top_p: Annotated[float, Field(gt=0, le=1)] = option(
        1.0, "draw each next token from the best up to this mass", metavar="P"
    )


def _by_step(problems: Sequence["Problem"], options: TruncatedOptions) -> list[list["Hypothesis"]]:
    from lexmap.search.barring import stepper_for
    from lexmap.search.sample.left_to_right import sample_search

    first, automata = problems[0], [problem.automaton for problem in problems]
    step = stepper_for(problems)
    limits, most = [p.limit for p in problems], [p.most for p in problems]
    return sample_search(step, first.vocabulary, automata, limits, options, most)


def _by_lattice(problem: "LatticeProblem", options: SampleOptions) -> list["Hypothesis"]:
    from lexmap.search.sample.lattice import sample_lattice

    return sample_lattice(problem.lattice, problem.automaton, options)


_LATTICE = Search(
    "lattice",
    SampleOptions,
    _by_lattice,
    enforces_terms=True,
    counts_words=True,
    checked=False,
    ranks_only=True,
    draws=True,
)
SAMPLE = (
    _LATTICE,
    replace(_LATTICE, needs="step", options=TruncatedOptions, run=_by_step, batched=True),
)
