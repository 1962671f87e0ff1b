"""Searching a lattice by name."""

from lexmap.constraints.automaton import build
from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError
from lexmap.lattice.graph import Lattice
from lexmap.records import Hypothesis
from lexmap.search.lexmap.passes import lexmap
from lexmap.search.sample.lattice import sample_lattice
from lexmap.search.settings import Search
from lexmap.search.single_path import paths as single_path
from lexmap.search.stutter import NO_BAR, bar_for

_SINGLE_PATH = {
    "greedy": single_path.greedy,
    "lookahead": single_path.lookahead,
    "viterbi": single_path.viterbi,
}


def decode(
    lattice: Lattice,
    constraints: Constraints | None = None,
    beam: int = 5,
    top_words: int = 5,
    *,
    search: str = "lexmap",
    length_exponent: float = 1.0,
    prune: bool = True,
    rough: bool = False,
    sample_seed: int = 1,
    no_stutter: bool = False,
) -> list[Hypothesis]:
    """Up to `beam` distinct outputs that meet the constraints, best first.

    Each vertex tries its `top_words` best words, and the pieces of the terms that are due. Raises
    `Infeasible` when no output can meet the constraints.

    With `search="sample"` the result is `beam` exact draws given the constraints, repeats included.
    """
    settings = Search.of(
        "dat",
        search=search,
        beam=beam,
        top_words=top_words,
        length_exponent=length_exponent,
        prune=prune,
        rough=rough,
        sample_seed=sample_seed,
        no_stutter=no_stutter,
    )
    return search_lattice(lattice, checked(constraints, settings), settings)


def checked(constraints: Constraints | None, settings: Search) -> Constraints:
    """The constraints, provided that the search can enforce them."""
    if constraints is None:
        return Constraints()
    if not isinstance(constraints, Constraints):
        raise LexmapError(
            f"expected Constraints, such as Constraints(require=[...]), not {constraints!r}"
        )
    if constraints and not settings.enforces_terms:
        raise LexmapError(f"{settings.search} cannot enforce terms; use lexmap, gbs or dba")
    return constraints


def search_lattice(
    lattice: Lattice, constraints: Constraints, settings: Search
) -> list[Hypothesis]:
    if settings.search in _SINGLE_PATH:
        return [_SINGLE_PATH[settings.search](lattice, settings.length_exponent)]
    if settings.search == "sample":
        return sample_lattice(lattice, build(constraints, lattice.vocabulary), settings)
    bar = bar_for(constraints) if settings.no_stutter else NO_BAR
    return lexmap(lattice, build(constraints, lattice.vocabulary), settings, bar)
