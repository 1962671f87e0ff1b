"""Everything that one training is told."""

from pathlib import Path
from typing import Any

from lexmap.models.dat.settings import DatModel
from lexmap.models.settings import Compute
from lexmap.models.transformer.settings import ArModel
from lexmap.settings import Count, Settings
from lexmap.training.checkpoints import fingerprint


class Recipe(Settings):
    """With the data, this decides the weights. Exactly one of `ar` and `dat` is given."""

    pair: str
    seed: Count
    ar: ArModel | None = None
    dat: DatModel | None = None

    @property
    def model(self) -> ArModel | DatModel:
        (model,) = (model for model in (self.ar, self.dat) if model is not None)
        return model


class Job(Settings):
    recipe: Recipe
    compute: Compute = Compute()
    # Read:
    source_bpe: Path
    target_bpe: Path
    corpus: Path
    valid: Path
    # Written:
    checkpoints: Path
    model: Path
    log: Path

    @property
    def name(self) -> str:
        return f"{self.recipe.pair}/{self.model.name}"

    def state_folder(self) -> Path:
        files = [self.source_bpe, self.target_bpe, self.valid, *sorted(self.corpus.glob("*.int32"))]
        # Defaults are left out, so that a release with a further setting still finds this folder.
        recipe = self.recipe.model_dump(mode="json", exclude_defaults=True)
        return self.checkpoints / fingerprint(recipe, files)

    def tracked_config(self) -> dict[str, Any]:
        """The fingerprint tells a tracker whether a run is resumed, or is on new data."""
        recipe = self.recipe
        names = {"pair": recipe.pair, "model": "ar" if recipe.ar else "dat", "seed": recipe.seed}
        return names | recipe.model.plain() | {"fingerprint": self.state_folder().name}
