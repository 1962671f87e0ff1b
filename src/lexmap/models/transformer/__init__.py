"""The family `ar`: the autoregressive Transformer."""

from typing import TYPE_CHECKING

from lexmap.models.family import Family
from lexmap.models.settings import Architecture
from lexmap.models.transformer.settings import ArModel, ArTraining

if TYPE_CHECKING:
    from lexmap.models.objective import Objective
    from lexmap.models.transformer.network import Transformer


def _network(architecture: Architecture, source_tokens: int, target_tokens: int) -> "Transformer":
    from lexmap.models.transformer.network import Transformer

    return Transformer(architecture, source_tokens, target_tokens)


def _objective(network: "Transformer", training: ArTraining) -> "Objective":
    from lexmap.models.transformer.objective import ArObjective

    return ArObjective(network, training)


FAMILY = Family("Transformer", {"step"}, "gbs", ArModel, _network, _objective)
