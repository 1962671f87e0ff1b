"""Confidence intervals and paired tests, from per-sentence statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmap.analysis.settings import Bootstrap, significant, two_sided

Array = NDArray[np.float64]
FromSums = Callable[[Array], Array]


def _difference(first: Any, second: Any) -> Array:
    """Equal quantities can differ in floating point, which must decide no test."""
    return np.where(np.isclose(first, second, rtol=1e-9, atol=0), 0.0, np.subtract(first, second))


@dataclass(frozen=True)
class Estimate:
    """A quantity on a whole set (`value`), and on each resample of its sentences (`samples`).

    The resamples depend only on the settings and on the number of sentences. So estimates on the
    same set are paired, and their difference is an estimate too. A mean over seeds keeps each
    seed's value in `by_seed`.
    """

    value: float
    samples: Array
    confidence: float
    by_seed: tuple[float, ...] = ()

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self._with(_difference, other)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return self._with(np.divide, other)

    def times(self, factor: float) -> "Estimate":
        return self._with(np.multiply, Estimate(factor, np.array([factor]), self.confidence))

    def _with(self, operation: Callable[[Any, Any], Any], other: "Estimate") -> "Estimate":
        """Seeds are paired in order, and a quantity of one seed meets all of the other's."""
        seeds = operation(self.by_seed or [self.value], other.by_seed or [other.value])
        value, samples = operation(self.value, other.value), operation(self.samples, other.samples)
        return Estimate(float(value), samples, self.confidence, tuple(seeds.tolist()))

    @property
    def seeds(self) -> int:
        return len(self.by_seed) or 1

    @property
    def spread(self) -> float:
        """The sample standard deviation over seeds, which is NaN for one."""
        return float(np.std(self.by_seed, ddof=1)) if self.seeds > 1 else np.nan

    def interval(self) -> tuple[float, float]:
        """The percentile interval: all the true values that the test of `p_value` does not reject.

        It is over the resamples on which the quantity is defined, and NaN if those are too few.
        """
        ordered = np.sort(self._defined)
        p_values = two_sided(np.arange(len(ordered)), len(ordered))
        # A value is rejected if fewer resamples than this lie at it or beyond.
        fewest = int(np.sum(significant(p_values, self.confidence)))
        return (float(ordered[fewest - 1]), float(ordered[-fewest])) if fewest else (np.nan, np.nan)

    def p_value(self) -> float:
        """Against a true value of 0. It is `significant` just when the interval leaves out 0.

        Ties count, so two systems with the same outputs get 1.
        """
        if np.isnan(self.value):
            return np.nan
        samples = self._defined
        return min(
            1.0, float(two_sided(min((samples <= 0).sum(), (samples >= 0).sum()), len(samples)))
        )

    @property
    def _defined(self) -> Array:
        return self.samples[~np.isnan(self.samples)]

    def columns(self, name: str = "value") -> dict[str, float]:
        """The value under `name`, and its interval under `low` and `high`."""
        low, high = self.interval()
        return {name: self.value, "low": low, "high": high} | self._spread(name)

    def named(self, name: str) -> dict[str, float]:
        """The same for a table of several estimates: `name`, `name_low` and `name_high`."""
        low, high = self.interval()
        return {name: self.value, f"{name}_low": low, f"{name}_high": high} | self._spread(name)

    def _spread(self, name: str) -> dict[str, float]:
        return {f"{name}_std": self.spread} if self.seeds > 1 else {}


@lru_cache(maxsize=2)
def _draws(sentences: int, resamples: int, seed: int) -> Array:
    """(resamples, sentences): how often each resample draws each sentence."""
    chances = np.full(sentences, 1 / sentences)
    return np.random.default_rng(seed).multinomial(sentences, chances, resamples).astype(float)


def ratio(summed: Array) -> Array:
    """The first statistic over the second, or NaN where that is 0."""
    return summed[..., 0] / np.where(summed[..., 1] > 0, summed[..., 1], np.nan)


def estimate(statistics: Array, from_sums: FromSums, settings: Bootstrap) -> Estimate:
    """Resample `statistics`, which has one row a sentence. `from_sums` maps (..., d) to (...)."""
    draws = _draws(len(statistics), settings.resamples, settings.seed)
    value = float(from_sums(statistics.sum(0)))
    return Estimate(value, from_sums(draws @ statistics), settings.confidence)


def estimate_mean(values: Sequence[float], settings: Bootstrap) -> Estimate:
    """The mean of one value a sentence."""
    return estimate(np.column_stack([values, np.ones(len(values))]), ratio, settings)


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The mean over the estimates of several seeds' models, on the same set."""
    values = tuple(each.value for each in estimates)
    samples = np.mean([each.samples for each in estimates], axis=0)
    return Estimate(float(np.mean(values)), samples, estimates[0].confidence, values)
