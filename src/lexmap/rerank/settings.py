"""Settings of the second stages."""

from typing import Annotated, Literal

from pydantic import Field

from lexmap.settings import Settings, Share

Exponent = Annotated[float, Field(ge=0, le=10)]
Bonus = Annotated[float, Field(ge=-100, le=100)]
Scale = Annotated[float, Field(ge=0, le=100)]


class Rescoring(Settings):
    """With n tokens: (weight * theirs + (1 - weight) * own) / n ** exponent + bonus * n."""

    weight: Share = 0.5
    length_exponent: Exponent = 1.0
    token_bonus: Bonus = 0.0


class Mbr(Settings):
    """As a reference, each entry of the list weighs its probability to the power `scale`."""

    metric: Literal["chrf", "comet"] = "chrf"
    scale: Scale = 0.0
