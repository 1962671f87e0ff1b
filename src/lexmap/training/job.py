"""Everything that one training is told."""

from pathlib import Path
from typing import Any

from pydantic import SerializeAsAny, model_serializer, model_validator

from lexmap.models.family import WEIGHTS
from lexmap.models.settings import Compute, ModelSettings
from lexmap.registry import FAMILIES
from lexmap.settings import Count, Settings
from lexmap.training.checkpoints import fingerprint


class Recipe(Settings):
    """With the data, this decides the weights.

    It is written with its settings under its family's name: `{"pair", "seed", "dat": {...}}`. That
    form is in every checkpoint's fingerprint, and in what Snakemake compares, so it must stay.
    """

    pair: str
    seed: Count
    family: str
    model: SerializeAsAny[ModelSettings]

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, data: Any) -> Any:
        for family in FAMILIES:
            if family in data and (settings := FAMILIES[family].settings):
                rest = {key: value for key, value in data.items() if key != family}
                return rest | {"family": family, "model": settings.model_validate(data[family])}
        return data

    @model_serializer
    def _dump(self) -> dict[str, Any]:
        return self.written()

    def written(self, exclude_defaults: bool = False) -> dict[str, Any]:
        model = self.model.model_dump(mode="json", exclude_defaults=exclude_defaults)
        return {"pair": self.pair, "seed": self.seed, self.family: model}


class Job(Settings):
    recipe: Recipe
    compute: Compute = Compute()
    # Read:
    source_bpe: Path
    target_bpe: Path
    corpus: Path
    valid: Path
    start: Path | None = None  # A model whose weights it starts from.
    # Written:
    checkpoints: Path
    model: Path
    log: Path

    @property
    def name(self) -> str:
        return f"{self.recipe.pair}/{self.model.name}"

    def state_folder(self) -> Path:
        files = [self.source_bpe, self.target_bpe, self.valid, *sorted(self.corpus.glob("*.int32"))]
        files += [self.start / WEIGHTS] if self.start else []
        # Defaults are left out, so that a release with a further setting still finds this folder.
        return self.checkpoints / fingerprint(self.recipe.written(exclude_defaults=True), files)

    def tracked_config(self) -> dict[str, Any]:
        """The fingerprint tells a tracker whether a run is resumed, or is on new data."""
        recipe, name = self.recipe, self.model.name.removesuffix(f"-seed{self.recipe.seed}")
        names = {"pair": recipe.pair, "model": name, "family": recipe.family, "seed": recipe.seed}
        return names | recipe.model.plain() | {"fingerprint": self.state_folder().name}
