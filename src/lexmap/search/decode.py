"""Searching a lattice by name."""

from contextlib import suppress
from typing import Any

from lexmap.constraints.automaton import build
from lexmap.constraints.spans import filled_up, to_search_again, with_terms
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible
from lexmap.lattice.graph import Lattice
from lexmap.models.family import Family
from lexmap.records import Hypothesis
from lexmap.search.base import find_search
from lexmap.search.problems import LatticeProblem
from lexmap.stopping import interruptible

ANY_LATTICE = Family("DAT", {"lattice"}, "lexmap")


@interruptible()
def decode(
    lattice: Lattice,
    constraints: Constraints | None = None,
    beam: int = 5,
    top_words: int = 5,
    *,
    search: str = "lexmap",
    **options: Any,
) -> list[Hypothesis]:
    """Up to `beam` distinct outputs that meet the constraints, best first.

    Args:
        lattice: Any DAT's graph.
        constraints: The terms that every output must and must not hold, and its length.
        beam: The beam's size. `sample` makes this many exact draws, repeats included.
        top_words: How many of its best words each vertex tries, besides the terms' pieces.
        search: The name of any search that runs on a DAT, such as `gbs`.
        **options: That search's further options, as for `Translator.translate`.

    Raises:
        Infeasible: No output can meet the constraints.
    """
    chosen = find_search(ANY_LATTICE, search)
    parsed = chosen.parse({"beam": beam, "top_words": top_words} | options)
    constraints = chosen.accepted(constraints)

    def search_with(terms: Constraints) -> tuple[list[Hypothesis], list[Hypothesis]]:
        found = chosen.run(LatticeProblem(lattice, terms, build(terms, lattice.vocabulary)), parsed)
        return found, with_terms(found, terms, chosen.checked)

    found, kept = search_with(constraints)
    if again := to_search_again(constraints, found, kept):
        with suppress(Infeasible):
            kept = filled_up(kept, search_with(again)[1], len(found))
    if kept:
        return kept
    raise Infeasible(f"{chosen.name} found no output that meets the constraints")
