"""The Transformer's keys in a config."""

from typing import Any, Literal, Self

from pydantic import SerializerFunctionWrapHandler, model_serializer, model_validator

from lexmap.models.settings import Architecture, Dropout, ModelSettings, Training, without_default


class ArTraining(Training):
    label_smoothing: Dropout = 0.1


class ArModel(ModelSettings):
    architecture: Architecture = Architecture()
    training: ArTraining = ArTraining()
    trainer: Literal["lexmap", "fairseq"] = "lexmap"

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return without_default(dump(self), "trainer", "lexmap")

    @model_validator(mode="after")
    def _trainer_can(self) -> Self:
        if self.trainer == "fairseq":
            if self.training.optimizer != "adam":
                raise ValueError("training.optimizer: fairseq has no muon; use adam")
            if self.architecture.source_dropout not in (None, self.architecture.dropout):
                raise ValueError("architecture.source_dropout: fairseq has no such rate; remove it")
        return self
