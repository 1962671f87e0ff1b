"""Confidence intervals and paired tests, from per-sentence statistics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lexmap.analysis.settings import Bootstrap

Array = NDArray[np.float64]
FromSums = Callable[[Array], Array]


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
        return self._with(np.subtract, other)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return self._with(np.divide, other)

    def times(self, factor: float) -> "Estimate":
        return self._with(np.multiply, Estimate(factor, np.array([factor]), self.confidence))

    def _with(self, operation: np.ufunc, other: "Estimate") -> "Estimate":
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
        """The percentile interval, over the resamples on which the quantity is defined."""
        defined = self.samples[~np.isnan(self.samples)]
        if not len(defined):
            return np.nan, np.nan
        tail = (1 - self.confidence) / 2
        low, high = np.quantile(defined, [tail, 1 - tail])
        return float(low), float(high)

    def p_value(self) -> float:
        """Two-sided, against a true value of 0: how often a resample strays as far as that.

        Ties count, so two systems with the same outputs get 1.
        """
        defined = self.samples[~np.isnan(self.samples)]
        if np.isnan(self.value):
            return np.nan
        as_far = np.abs(defined - self.value) >= abs(self.value) - 1e-12
        return float((as_far.sum() + 1) / (len(defined) + 1))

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
