"""What a search is given for one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lexmap.constraints.automaton import Automaton, needed_at_start
from lexmap.constraints.terms import Constraints
from lexmap.errors import Infeasible
from lexmap.lattice.graph import Lattice
from lexmap.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class LatticeProblem:
    """For a search that needs `lattice`. `automaton` is `constraints`, compiled."""

    lattice: Lattice
    constraints: Constraints
    automaton: Automaton


@dataclass(frozen=True)
class Problem:
    """For a search that needs any other ability.

    Args:
        network: It has that ability. With `step`, begin with `barring.stepper_for([problem])`.
        source: The sentence's token ids.
        vocabulary: That of the outputs.
        constraints: The terms, as the vocabulary spells them.
        automaton: `constraints`, compiled.
        limit: The most tokens that an output may have.
        last_try: The search has found nothing so far, and will not be run again.
        most: If this is above `limit`, an output may grow to it where the model would go on.
    """

    network: Any
    source: Sequence[int]
    vocabulary: Vocabulary
    constraints: Constraints
    automaton: Automaton
    limit: int
    last_try: bool = False
    most: int = 0


def check_room(lattice: Lattice, automaton: Automaton) -> None:
    """Raises `Infeasible` for terms that are longer than any path."""
    needed, room = needed_at_start(automaton), len(lattice) - 2
    if needed > room:
        raise Infeasible(f"the output needs at least {needed} tokens, but the graph holds {room}")
