"""Searching a lattice by name."""

from typing import Any

from lexmap.constraints.automaton import build
from lexmap.constraints.spans import with_terms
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
        constraints: The terms that every output must and must not hold.
        beam: The beam's size. `sample` makes this many exact draws, repeats included.
        top_words: How many of its best words each vertex tries, besides the terms' pieces.
        search: The name of any search that needs a lattice.
        **options: That search's further options, as for `Translator.translate`.

    Raises:
        Infeasible: No output can meet the constraints.
    """
    chosen = find_search(ANY_LATTICE, search)
    parsed = chosen.parse({"beam": beam, "top_words": top_words} | options)
    constraints = chosen.accepted(constraints)
    problem = LatticeProblem(lattice, constraints, build(constraints, lattice.vocabulary))
    if found := with_terms(chosen.run(problem, parsed), constraints, chosen.checked):
        return found
    raise Infeasible(f"{chosen.name} found no output that meets the constraints")
