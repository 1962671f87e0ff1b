"""Settings of the bootstrap, and the one rule by which its tests decide."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from lexmap.settings import Count, Settings

# A bootstrap over a handful of sentences finds almost any difference significant.
FEWEST_FOR_A_TEST = 30


def two_sided(beyond: Any, resamples: int) -> Any:
    """The p-value, if `beyond` resamples lie at the tested value or on its rarer side."""
    return 2 * (beyond + 1) / (resamples + 1)


def significant(p_value: Any, confidence: float) -> Any:
    return p_value < round(1 - confidence, 12)  # In floating point, 1 - 0.95 is above 0.05.


class Bootstrap(Settings):
    """Every interval and test resamples a set's sentences in this way."""

    resamples: Annotated[int, Field(ge=100, le=100_000, strict=True)] = 1000
    confidence: Annotated[float, Field(ge=0.5, lt=1)] = 0.95
    seed: Count = 1

    @model_validator(mode="after")
    def _can_decide(self) -> Self:
        if not significant(two_sided(0, self.resamples), self.confidence):
            raise ValueError(
                f"{self.resamples} resamples are too few for a confidence of {self.confidence:g}: "
                "no difference could be significant"
            )
        return self
