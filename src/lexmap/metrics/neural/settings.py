"""The keys of COMET, MetricX and perplexity in a config."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from lexmap.errors import LexmapError
from lexmap.metrics.base import Location, NeuralSettings

Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
Precision = Literal["fp32", "bf16"]

LANGUAGE_MODELS = {"en": "openai-community/gpt2", "de": "benjamin/gerpt2"}


class Comet(NeuralSettings):
    """`encoder` replaces the tokenizer and config that the checkpoint names."""

    checkpoint: Location = "Unbabel/wmt22-comet-da"
    encoder: Location | None = None


class CometQe(Comet):
    checkpoint: Location = "Unbabel/wmt20-comet-qe-da"


class MetricX(NeuralSettings):
    """`version` and `reference` follow the checkpoint's name unless they are given."""

    checkpoint: Location = "google/metricx-24-hybrid-large-v2p6"
    tokenizer: Location = "google/mt5-xl"
    version: Literal[23, 24] | None = None
    reference: bool | None = None
    precision: Precision = "fp32"

    @model_validator(mode="after")
    def _input_fits(self) -> Self:
        version, reference = self._named()
        if version is None and self.version is None:
            raise ValueError(f"the name {self.checkpoint} does not tell the version; give 23 or 24")
        if version is not None and self.version not in (None, version):
            raise ValueError(f"{self.checkpoint} is MetricX-{version}, not version {self.version}")
        if reference is not None and self.reference not in (None, reference):
            raise ValueError(f"{self.checkpoint} reads {'a' if reference else 'no'} reference")
        return self

    def _named(self) -> tuple[int | None, bool | None]:
        """The version, and whether a reference is read, as far as the name fixes them."""
        found = re.findall(r"metricx[-_]?(23|24)([-_]qe)?", self.checkpoint.lower())
        if not found:
            return None, None
        version, qe = found[-1]
        return int(version), not qe if version == "23" else None

    def recipe(self, language: str) -> dict[str, Any]:
        version, reference = self._named()
        reads_reference = self.reference is not False and reference is not False
        return super().recipe(language) | {
            "version": self.version or version,
            "reference": reads_reference,
        }


def _one_or_many(value: Any) -> str:
    return "[by language]" if isinstance(value, dict) else "[one]"


class Perplexity(NeuralSettings):
    """`checkpoint` is one model for every target language, or a model for each."""

    checkpoint: Annotated[
        Annotated[Location, Tag("[one]")]
        | Annotated[dict[Language, Location], Tag("[by language]")],
        Discriminator(_one_or_many),
    ] = Field(default_factory=dict)
    precision: Precision = "fp32"

    def recipe(self, language: str) -> dict[str, Any]:
        if isinstance(self.checkpoint, str):
            return super().recipe(language)
        if not language:
            raise LexmapError("metrics.perplexity has a model for each language; give --pair")
        known = LANGUAGE_MODELS | self.checkpoint
        if language not in known:
            raise LexmapError(
                f"config: metrics.perplexity.checkpoint: no default model for the target language "
                f"{language}; name a causal model, as in `checkpoint: {{{language}: owner/name}}`"
            )
        return super().recipe(language) | {"checkpoint": known[language]}
