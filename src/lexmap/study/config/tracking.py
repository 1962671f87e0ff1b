"""Settings for logging to wandb."""

from typing import Annotated, Literal

from pydantic import Field

from lexmap.settings import Count, Settings

# wandb refuses these characters and lengths, but only once a run starts.
Owner = Annotated[str, Field(pattern=r"^[^/\\#?%:]+$", max_length=128)]
Tag = Annotated[str, Field(min_length=1, max_length=64)]


class Tracking(Settings):
    """`online` also needs a login; without one, runs are kept offline."""

    mode: Literal["offline", "online", "disabled"] = "offline"
    project: Owner = "lexmap"
    entity: Owner | None = None
    tags: list[Tag] = []
    model_weights: bool = False
    translations: Annotated[Count, Field(le=200_000)] = 200
    timeout: Annotated[float, Field(gt=0, le=86_400)] = 300.0

    @property
    def enabled(self) -> bool:
        return self.mode != "disabled"
