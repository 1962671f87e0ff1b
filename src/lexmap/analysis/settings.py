"""Settings of the bootstrap."""

from typing import Annotated

from pydantic import Field

from lexmap.settings import Count, Settings


class Bootstrap(Settings):
    """Every interval and test resamples a set's sentences in this way."""

    resamples: Annotated[int, Field(ge=100, le=100_000, strict=True)] = 1000
    confidence: Annotated[float, Field(ge=0.5, lt=1)] = 0.95
    seed: Count = 1
