"""The section `metrics` of a config, which has a key for each metric that takes settings."""

from typing import Any

from pydantic import create_model

from lexmap.metrics.base import NeuralMetric
from lexmap.registry import METRICS
from lexmap.settings import Settings


class _Metrics(Settings):
    """A metric that is left out is not run. An empty section runs it with its defaults."""

    @property
    def enabled(self) -> list[str]:
        return [name for name, settings in self if settings is not None]

    @property
    def neural(self) -> list[str]:
        return [name for name in self.enabled if isinstance(METRICS[name], NeuralMetric)]

    def recipe(self, metric: str, language: str) -> dict[str, Any]:
        """All that decides a neural metric's scores on text in the target `language`."""
        return {"metric": metric, **getattr(self, metric).recipe(language)}


_KEYS: dict[str, Any] = {
    name: (metric.settings | None, None) for name, metric in METRICS.items() if metric.settings
}
Metrics: Any = create_model("Metrics", __base__=_Metrics, **_KEYS)
