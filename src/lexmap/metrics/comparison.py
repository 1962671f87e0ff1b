"""Any systems' outputs on one text: their scores, their faults with terms, and paired tests."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lexmap.analysis.bootstrap import Array, FromSums, estimate
from lexmap.analysis.settings import Bootstrap
from lexmap.constraints.terms import Constraints, Stem
from lexmap.errors import LexmapError
from lexmap.metrics.coverage import Coverage, Form, appears
from lexmap.metrics.surface import Bleu, Chrf, SurfaceMetric

# Resamples times sentences. A paired test holds a number for each.
MAX_DRAWS = 100_000_000
# A surface metric keeps the n-grams of all that it has seen, so it is made anew after so many.
_SENTENCES_AT_ONCE = 1000

Outputs = Sequence[Sequence[str]]  # For each system, a text for each sentence.


@dataclass(frozen=True)
class Counts:
    """One metric's statistics: for each system, an array with a row for each sentence."""

    metric: str
    signature: str
    higher_is_better: bool
    systems: list[Array]
    from_sums: FromSums

    def values(self) -> list[float]:
        return [float(self.from_sums(rows.sum(0))) for rows in self.systems]

    def against_first(self, settings: Bootstrap) -> list[dict[str, float]]:
        """For each later system: its `difference`, that one's interval, and its `p_value`."""
        baseline, *others = (estimate(rows, self.from_sums, settings) for rows in self.systems)
        differences = [other - baseline for other in others]
        return [each.columns("difference") | {"p_value": each.p_value()} for each in differences]


@dataclass(frozen=True)
class Fault:
    """A required term that is missing from a line, or a forbidden one that is there."""

    line: int
    forbidden: bool
    forms: list[Form]


def check_draws(sentences: int, settings: Bootstrap) -> None:
    if sentences * settings.resamples > MAX_DRAWS:
        raise LexmapError(
            f"{settings.resamples:,} resamples of {sentences:,} lines are over the limit of "
            f"{MAX_DRAWS:,} draws; lower --resamples, or compare a sample of the lines"
        )


def _forms(items: Sequence[str | Sequence[str]]) -> list[list[Form]]:
    groups = ([item] if isinstance(item, str) else item for item in items)
    return [[Form(str(term), isinstance(term, Stem)) for term in group] for group in groups]


def term_counts(outputs: Outputs, terms: Sequence[Constraints]) -> Iterator[Counts]:
    """The percentage of required terms that appear, and of forbidden ones, if there are any."""
    coverage = Coverage()
    for metric, listed in (
        ("coverage", [_forms(each.require) for each in terms]),
        ("forbidden", [_forms(each.forbid) for each in terms]),
    ):
        if total := sum(map(len, listed)):
            rows = [coverage.statistics(texts, listed) for texts in outputs]
            signature = f"{coverage.signature}|terms:{total}"
            yield Counts(metric, signature, metric == "coverage", rows, coverage.from_statistics)


def faults(texts: Sequence[str], terms: Sequence[Constraints]) -> list[Fault]:
    return [
        Fault(line, forbidden, forms)
        for line, (text, each) in enumerate(zip(texts, terms, strict=True), 1)
        for forbidden, items in ((False, each.require), (True, each.forbid))
        for forms in _forms(items)
        if appears(forms, text) == forbidden
    ]


def surface_counts(outputs: Outputs, references: Sequence[str], language: str) -> Iterator[Counts]:
    makers: dict[str, Callable[[], SurfaceMetric]] = {"bleu": partial(Bleu, language), "chrf": Chrf}
    for name, make in makers.items():
        parts = []
        for start in range(0, len(references), _SENTENCES_AT_ONCE):
            metric, part = make(), slice(start, start + _SENTENCES_AT_ONCE)
            parts.append([metric.statistics(texts[part], references[part]) for texts in outputs])
        rows = list(np.concatenate(parts, axis=1))
        yield Counts(name, metric.signature, True, rows, metric.from_statistics)
