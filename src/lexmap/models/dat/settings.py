"""The DAT's keys in a config."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lexmap.models.settings import Architecture, ModelSettings, Training
from lexmap.settings import Positive, Share


class DatArchitecture(Architecture):
    """A source of n pieces gets `upsample * n + extra_vertices` vertices, up to the limit."""

    upsample: Positive = 8
    extra_vertices: Annotated[int, Field(ge=1)] = 8
    link_heads: Positive = 8
    copy_source: bool = False

    def vertices(self, pieces: Any) -> Any:
        """For a source's length, or a tensor of lengths, before any limit."""
        return self.upsample * pieces + self.extra_vertices

    @model_validator(mode="after")
    def _link_heads_fit(self) -> Self:
        if self.width % self.link_heads:
            raise ValueError(f"width {self.width} must be a multiple of link_heads")
        if self.start_token != "<s>":
            raise ValueError("start_token is for the Transformer; a DAT starts from <s>")
        return self


class DatTraining(Training):
    """The glancing rate moves in a line from its first value to its second."""

    glancing: tuple[Share, Share] = (0.5, 0.1)
    glancing_updates: Positive | None = None
    counts: Literal["source", "longer"] = "source"
    fuzzy_alignment: Share = 0.0

    @model_validator(mode="after")
    def _glancing_moves(self) -> Self:
        if self.glancing_updates and self.glancing[0] == self.glancing[1]:
            raise ValueError("glancing_updates has no effect, as the two rates are the same")
        return self


class DatModel(ModelSettings):
    architecture: DatArchitecture = DatArchitecture()
    training: DatTraining = DatTraining()
