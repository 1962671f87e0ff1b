"""Any systems' outputs on one text. `lexmap score` and a study's tables both come from here."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lexmap.analysis.bootstrap import Estimate, estimate
from lexmap.analysis.settings import Bootstrap
from lexmap.constraints.terms import Stem, alternatives
from lexmap.metrics.base import Counts, Outputs, Segments
from lexmap.metrics.coverage import Form, Term, appears
from lexmap.registry import METRICS


def count_all(
    metrics: Any,
    segments: Segments,
    outputs: Outputs,
    neural: Mapping[str, Counts],
    lacking: Collection[str] = (),
) -> dict[str, Counts]:
    """By metric, in the order of `METRICS`.

    Args:
        metrics: A config's section `metrics`.
        segments: What the outputs are judged against.
        outputs: Each system's.
        neural: The counts of the neural metrics, which are run apart.
        lacking: A metric that always runs is left out if it reads one of these.
    """
    found = {}
    for name, metric in METRICS.items():
        settings = getattr(metrics, name, None)
        if name in neural:
            found[name] = neural[name]
        elif metric.count and (
            settings is not None if metric.settings else not {*metric.reads(None)} & {*lacking}
        ):
            found[name] = metric.count(settings, segments, outputs)
    return found


def estimates(counts: Counts, settings: Bootstrap) -> list[Estimate]:
    """For each system. They share their resamples, so the difference of two is a paired test."""
    return [estimate(rows, counts.from_sums, settings) for rows in counts.systems]


def forms_of(items: Sequence[str | Sequence[str]]) -> list[list[Form]]:
    """The required or the forbidden terms of `Constraints`, as coverage takes them."""
    return [[Form(str(t), isinstance(t, Stem)) for t in alternatives(item)] for item in items]


@dataclass(frozen=True)
class Fault:
    """A required term that is missing from a line, or a forbidden one that is there."""

    line: int
    forbidden: bool
    term: Term


def faults(texts: Sequence[str], segments: Segments) -> Iterator[Fault]:
    rows = zip(texts, segments.required, segments.forbidden, strict=True)
    for line, (text, *listed) in enumerate(rows, 1):
        for forbidden, terms in zip((False, True), listed, strict=True):
            yield from (Fault(line, forbidden, t) for t in terms if appears(t, text) == forbidden)
