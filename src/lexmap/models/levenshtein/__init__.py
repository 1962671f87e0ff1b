"""The family `levenshtein`: the Levenshtein Transformer (Gu, Wang and Zhao 2019)."""

from typing import TYPE_CHECKING

from lexmap.models.family import Family
from lexmap.models.levenshtein.settings import (
    LevenshteinArchitecture,
    LevenshteinModel,
    LevenshteinTraining,
)

if TYPE_CHECKING:
    from lexmap.models.levenshtein.network import Levenshtein
    from lexmap.models.objective import Objective


def _network(
    architecture: LevenshteinArchitecture, source_tokens: int, target_tokens: int
) -> "Levenshtein":
    from lexmap.models.levenshtein.network import Levenshtein

    return Levenshtein(architecture, source_tokens, target_tokens)


def _objective(network: "Levenshtein", training: LevenshteinTraining) -> "Objective":
    from lexmap.models.levenshtein.objective import LevenshteinObjective

    return LevenshteinObjective(network, training)


FAMILY = Family(
    "Levenshtein Transformer", {"edit"}, "refine", LevenshteinModel, _network, _objective
)
