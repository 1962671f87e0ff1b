"""Our own entries of `METRICS`."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from lexmap.metrics.base import Counts, Metric, NeuralMetric, Outputs, Segments
from lexmap.metrics.neural import checkpoints, settings

if TYPE_CHECKING:
    from lexmap.metrics.neural.scorer import Scorer


def _terms(listed: Any, outputs: Outputs) -> Counts:
    from lexmap.metrics.coverage import Coverage, has_natural

    coverage = Coverage()
    rows = [coverage.statistics(texts, listed) for texts in outputs]
    signature = coverage.natural_signature if any(map(has_natural, listed)) else coverage.signature
    return Counts(signature, rows, coverage.from_statistics)


def _term_rate(_: object, segments: Segments, outputs: Outputs) -> Counts:
    from lexmap.metrics.term_rate import term_rate

    return term_rate(segments, outputs)


def _bleu(_: None, segments: Segments, outputs: Outputs) -> Counts:
    from lexmap.metrics.surface import Bleu

    return Bleu(segments.language).counts(outputs, segments.all_references)


def _chrf(_: object, segments: Segments, outputs: Outputs, word_order: int = 0) -> Counts:
    from lexmap.metrics.surface import Chrf

    return Chrf(word_order).counts(outputs, segments.all_references)


def _comet(scorer: "Scorer", device: str) -> Any:
    from lexmap.metrics.neural.comet import open_comet

    folders, reference = scorer.folders, scorer.metric == "comet"
    return open_comet(
        str(scorer.python), folders["checkpoint"], folders["encoder"], reference, device
    )


def _metricx(scorer: "Scorer", device: str) -> Any:
    from lexmap.metrics.neural.metricx import MetricX

    folders, how = (
        scorer.folders,
        (scorer.settings["version"], scorer.settings["precision"], device),
    )
    return nullcontext(MetricX(folders["checkpoint"], folders["tokenizer"], *how))


def _metricx_reads(recipe: dict[str, Any]) -> list[str]:
    if not recipe["reference"]:
        return ["source"]
    return ["reference"] if recipe["version"] == 23 else ["source", "reference"]


def _language_model(scorer: "Scorer", device: str) -> Any:
    from lexmap.metrics.neural.perplexity import LanguageModel

    checkpoint, precision = scorer.folders["checkpoint"], scorer.settings["precision"]
    return nullcontext(LanguageModel(checkpoint, precision, device))


def _exp(mean: Any) -> Any:
    import numpy as np

    return np.exp(mean)


COVERAGE = Metric(
    "Coverage (%)",
    lambda _, segments, outputs: _terms(segments.required, outputs),
    reads=lambda _: ["terms"],
    settings=None,
    digits=1,
)
FORBIDDEN = replace(
    COVERAGE,
    label="Forbidden (%)",
    count=lambda _, segments, outputs: _terms(segments.forbidden, outputs),
    higher_is_better=False,
)
BLEU = Metric("BLEU", _bleu, settings=None, several_references=True)
CHRF = Metric("chrF", _chrf, settings=None, several_references=True)
CHRF_PLUS = Metric("chrF++", partial(_chrf, word_order=2), several_references=True)
TERM_RATE = Metric("WMT25 term rate (%)", _term_rate, reads=lambda _: ["source", "terms"], digits=1)

COMET = NeuralMetric(
    "COMET",
    reads=lambda _: ["source", "reference"],
    settings=settings.Comet,
    digits=4,
    parts={"checkpoint": checkpoints.COMET, "encoder": checkpoints.ENCODER},
    load=_comet,
    package="unbabel-comet",
    in_comet_environment=True,
)
COMET_QE = replace(
    COMET,
    label="COMET-QE",
    reads=lambda _: ["source"],
    settings=settings.CometQe,
    in_tables=False,
    reranks=True,
)
METRICX = NeuralMetric(
    "MetricX",
    reads=_metricx_reads,
    settings=settings.MetricX,
    digits=3,
    higher_is_better=False,
    parts={"tokenizer": checkpoints.TOKENIZER, "checkpoint": checkpoints.MODEL},
    load=_metricx,
)
PERPLEXITY = NeuralMetric(
    "PPL",
    reads=lambda _: [],
    settings=settings.Perplexity,
    digits=1,
    higher_is_better=False,
    parts={"checkpoint": checkpoints.LANGUAGE_MODEL},
    load=_language_model,
    from_mean=_exp,
)
