"""The family `dat`: the Directed Acyclic Transformer (Huang et al. 2022)."""

from typing import TYPE_CHECKING

from lexmap.models.dat.settings import DatArchitecture, DatModel, DatTraining
from lexmap.models.family import Family

if TYPE_CHECKING:
    from lexmap.models.dat.network import DAT
    from lexmap.models.objective import Objective


def _network(architecture: DatArchitecture, source_tokens: int, target_tokens: int) -> "DAT":
    from lexmap.models.dat.network import DAT

    return DAT(architecture, source_tokens, target_tokens)


def _objective(network: "DAT", training: DatTraining) -> "Objective":
    from lexmap.models.dat.objective import DatObjective

    return DatObjective(network, training)


FAMILY = Family("DAT", {"lattice"}, "lexmap", DatModel, _network, _objective)
