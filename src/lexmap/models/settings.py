"""Settings for the two architectures and for training them."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from lexmap.search.settings import Beam
from lexmap.settings import Count, Positive, Settings, Share

Dropout = Annotated[float, Field(ge=0, lt=1)]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]


def _without(values: dict[str, Any], key: str, default: str) -> dict[str, Any]:
    """Stored settings that never named `key` stay equal to these, so nothing is trained again."""
    return {name: value for name, value in values.items() if (name, value) != (key, default)}


class Architecture(Settings):
    """An encoder-decoder Transformer. The sizes default to Transformer-base."""

    width: Positive = 512
    heads: Positive = 8
    feed_forward: Positive = 2048
    encoder_layers: Positive = 6
    decoder_layers: Positive = 6
    norm: Literal["pre", "post"] = "pre"
    activation: Literal["relu", "gelu"] = "relu"
    positions: Literal["sinusoidal", "learned"] = "sinusoidal"
    tie: Literal["none", "target", "all"] = "target"
    dropout: Dropout = 0.1
    attention_dropout: Dropout = 0.0
    source_dropout: Dropout | None = None
    max_source_length: Positive = 512
    max_target_length: Annotated[int, Field(ge=3)] = 1024
    start_token: Literal["<s>", "</s>"] = "<s>"  # fairseq's decoders start from </s>.

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return _without(dump(self), "start_token", "<s>")

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.width % self.heads or self.width % 2:
            raise ValueError(f"width {self.width} must be even, and a multiple of heads")
        return self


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


class Training(Settings):
    """The recipe: everything here changes the trained weights."""

    updates: Positive = 100_000
    tokens_per_update: Positive = 4096
    optimizer: Literal["adam", "muon"] = "adam"
    learning_rate: Annotated[float, Field(gt=0)] = 5e-4
    warmup: Count = 4000
    schedule: Literal["inverse_sqrt", "linear"] = "inverse_sqrt"
    betas: tuple[Dropout, Dropout] = (0.9, 0.98)
    weight_decay: Annotated[float, Field(ge=0)] = 0.01
    clip_norm: Annotated[float, Field(gt=0)] | None = 1.0
    validate_every: Positive = 2000
    average_best: Positive = 5


class ArTraining(Training):
    label_smoothing: Dropout = 0.1


class DatTraining(Training):
    """The glancing rate moves in a line from its first value to its second."""

    glancing: tuple[Share, Share] = (0.5, 0.1)
    glancing_updates: Positive | None = None


class ArModel(Settings):
    architecture: Architecture = Architecture()
    training: ArTraining = ArTraining()
    trainer: Literal["lexmap", "fairseq"] = "lexmap"

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return _without(dump(self), "trainer", "lexmap")

    @model_validator(mode="after")
    def _trainer_can(self) -> Self:
        if self.trainer == "fairseq":
            if self.training.optimizer != "adam":
                raise ValueError("training.optimizer: fairseq has no muon; use adam")
            if self.architecture.source_dropout not in (None, self.architecture.dropout):
                raise ValueError("architecture.source_dropout: fairseq has no such rate; remove it")
        return self


class DatModel(Settings):
    architecture: DatArchitecture = DatArchitecture()
    training: DatTraining = DatTraining()


class DistilledModel(DatModel):
    """A DAT that learns from the Transformer's translations (Kim and Rush 2016)."""

    teacher_beam: Beam = 5
    keep_original: bool = False
    # They are joined with all their files open.
    shards: Annotated[int, Field(gt=0, le=500, strict=True)] = 1

    @property
    def student(self) -> DatModel:
        return DatModel(architecture=self.architecture, training=self.training)


class Models(Settings):
    ar: ArModel = ArModel()
    dat: DatModel = DatModel()
    distilled: DistilledModel | None = None


class Compute(Settings):
    """How the work is run. Changing it reruns nothing."""

    device: Device = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    checkpoint_minutes: Annotated[float, Field(ge=0)] = 10.0
    batch_tokens: Positive = 16_384
    batch_size: Positive = 32
