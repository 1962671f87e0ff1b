"""The left-to-right beam searches.

Grid Beam Search (Hokamp and Liu 2017) keeps K prefixes for each length and each bank, which is how
much of the terms a prefix has written. Dynamic beam allocation (Post and Vilar 2018) shares K among
the banks. With no terms there is one bank, and both are plain beam search.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from lexmap.search.base import BeamOptions, Search, StutterOptions, option

if TYPE_CHECKING:
    from lexmap.records import Hypothesis
    from lexmap.search.problems import Problem


class GridOptions(StutterOptions, BeamOptions):
    pass


class LazyOptions(GridOptions):
    margin: Annotated[float, Field(ge=0)] = option(
        2.0, "drop a prefix that is X nats behind one with as much of the terms", metavar="X"
    )


def _run(
    problems: Sequence["Problem"], options: StutterOptions, **variant: Any
) -> list[list["Hypothesis"]]:
    from lexmap.search.barring import stepper_for
    from lexmap.search.grid.search import grid_search
    from lexmap.search.stutter import blocking_for

    first, automata = problems[0], [problem.automaton for problem in problems]
    step = stepper_for(problems)
    blocks = options.no_stutter and not first.last_try  # So blocking never costs a term.
    blockings = [blocking_for(problem.constraints) for problem in problems] if blocks else None
    limits, most = [p.limit for p in problems], [p.most for p in problems]
    return grid_search(
        step, first.vocabulary, automata, limits, options, blockings, most=most, **variant
    )


def _run_lazily(problems: Sequence["Problem"], options: LazyOptions) -> list[list["Hypothesis"]]:
    from lexmap.search.grid.lazy import LazyGrid

    return _run(problems, options, kind=partial(LazyGrid, margin=options.margin))


BEAM = Search("step", GridOptions, _run, counts_words=True, checked=False, batched=True)
GBS = replace(
    BEAM, enforces_terms=True, prefixes=lambda options, pieces: options.beam * (pieces + 1)
)
DBA = replace(BEAM, enforces_terms=True, run=partial(_run, shared=True))
LAZY = replace(
    GBS,
    options=LazyOptions,
    run=_run_lazily,
    for_lists="gbs",
    haste=lambda options: ({"beam": 1}, {"margin": 0.4 * options.margin}),
)
GREEDY = replace(BEAM, options=StutterOptions, run=partial(_run, greedy=True), ranks_only=True)
