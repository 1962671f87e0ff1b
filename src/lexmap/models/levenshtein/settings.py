"""The Levenshtein Transformer's keys in a config."""

from typing import Self

from pydantic import model_validator

from lexmap.models.settings import Architecture, Dropout, ModelSettings, Training
from lexmap.settings import Positive


class LevenshteinArchitecture(Architecture):
    """One round inserts up to `max_insertion` tokens between two others."""

    max_insertion: Positive = 255

    @model_validator(mode="after")
    def _starts_as_usual(self) -> Self:
        if self.start_token != "<s>":
            raise ValueError("start_token is for the Transformer; a draft starts with <s>")
        return self


class LevenshteinTraining(Training):
    label_smoothing: Dropout = 0.1


class LevenshteinModel(ModelSettings):
    architecture: LevenshteinArchitecture = LevenshteinArchitecture()
    training: LevenshteinTraining = LevenshteinTraining()
