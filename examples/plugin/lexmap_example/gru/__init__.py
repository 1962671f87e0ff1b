"""A family: a recurrent encoder and decoder with attention. PyTorch loads only when it is used."""

from typing import Any

from lexmap.models.family import Family
from lexmap.models.settings import ModelSettings, Training
from lexmap.settings import Positive, Settings


class GruArchitecture(Settings):
    width: Positive = 256
    max_source_length: Positive = 256
    max_target_length: Positive = 256


class GruModel(ModelSettings):
    architecture: GruArchitecture = GruArchitecture()
    training: Training = Training()


def _network(architecture: GruArchitecture, source_tokens: int, target_tokens: int) -> Any:
    from lexmap_example.gru.network import Gru

    return Gru(architecture, source_tokens, target_tokens)


def _objective(network: Any, training: Training) -> Any:
    from lexmap_example.gru.network import CrossEntropy

    return CrossEntropy(network, training)


FAMILY = Family("GRU", {"step"}, "gbs", GruModel, _network, _objective)
