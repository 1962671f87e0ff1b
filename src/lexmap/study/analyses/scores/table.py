"""The paper's Tables 1 and 2: each system's scores, their intervals and paired tests."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import Array, Estimate, FromSums, average, estimate
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import table
from lexmap.metrics.coverage import Coverage
from lexmap.metrics.neural.scores import Scores
from lexmap.metrics.surface import Bleu, Chrf
from lexmap.records import Run, RunKey
from lexmap.study.runs import aligned, target_language, terms_of

# In the order of their columns. Reference-free COMET is missing because it reranks.
METRICS = ("coverage", "bleu", "chrf", "comet", "metricx", "perplexity")
NOT_RUN = "not run"


@dataclass(frozen=True)
class Measurement:
    """One metric's per-sentence statistics on one run's best outputs."""

    key: RunKey
    metric: str
    signature: str
    statistics: Array
    from_sums: FromSums

    @property
    def value(self) -> float:
        return float(self.from_sums(self.statistics.sum(0)))


def measure(runs: Iterable[Run], neural: Sequence[Scores] = ()) -> list[Measurement]:
    measurements = []
    coverage, chrf = Coverage(), Chrf()
    bleus: dict[str, Bleu] = {}
    for run in aligned(runs):
        key = run.key
        if key.pair not in bleus:
            bleus[key.pair] = Bleu(target_language(key.pair))
        outputs = [nbest.text for nbest in run.lists]
        examples = [nbest.example for nbest in run.lists]
        found = coverage.statistics(outputs, [terms_of(example) for example in examples])
        measurements.append(
            Measurement(key, "coverage", coverage.signature, found, coverage.from_statistics)
        )
        for name, metric in (("bleu", bleus[key.pair]), ("chrf", chrf)):
            counts = metric.statistics(outputs, [example.reference for example in examples])
            measurements.append(
                Measurement(key, name, metric.signature, counts, metric.from_statistics)
            )
        for scores in neural:
            if scores.test_set == key.test_set and scores.metric in METRICS:
                totals = scores.statistics([(n.example.line, n.text) for n in run.lists])
                measurements.append(
                    Measurement(
                        key, scores.metric, neural_signature(scores), totals, scores.from_statistics
                    )
                )
    return measurements


def neural_signature(scores: Scores) -> str:
    """What made a neural metric's scores, in the form of a sacreBLEU signature."""
    return "|".join(
        f"{key}:{value if isinstance(value, str) else json.dumps(value)}"
        for key, value in scores.info.items()
        if value is not None
    )


def seed_table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    """One row for each run, with a column for each metric that was run."""
    values: dict[RunKey, dict[str, float]] = defaultdict(dict)
    for each in measurements:
        values[each.key][each.metric] = each.value
    run = {each.metric for each in measurements}
    metrics = " ".join(metric for metric in METRICS if metric in run)
    rows = (vars(key) | scores for key, scores in values.items())
    return table(rows, f"test_set system beam seed {metrics}")


def main_table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    """One row for each set and system: the mean over seeds."""
    seeds = seed_table(measurements).drop(columns="seed")
    return seeds.groupby(["test_set", "system", "beam"], sort=False).mean().reset_index()


def signature_table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    known = {(each.key.test_set, each.metric): each.signature for each in measurements}
    rows = (
        {"test_set": name, "metric": metric, "signature": known.get((name, metric), NOT_RUN)}
        for name in dict.fromkeys(name for name, _ in known)
        for metric in METRICS
    )
    return table(rows, "test_set metric signature")


def significance_tables(
    measurements: Sequence[Measurement], settings: Bootstrap
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each system's intervals, and a paired test of each system against every earlier one.

    With several seeds the quantity is the mean over seeds, and only sentences are resampled.
    """
    by_seed: dict[tuple[str, str], dict[str, list[Estimate]]] = defaultdict(dict)
    for each in measurements:
        if not np.isnan(each.value):
            seeds = by_seed[each.key.test_set, each.metric].setdefault(each.key.system, [])
            seeds.append(estimate(each.statistics, each.from_sums, settings))
    intervals, tests = [], []
    for (name, metric), systems in by_seed.items():
        where = {"test_set": name, "metric": metric, "confidence": settings.confidence}
        means = {system: average(seeds) for system, seeds in systems.items()}
        for system, seeds in systems.items():
            spread = np.std([seed.value for seed in seeds], ddof=1) if len(seeds) > 1 else np.nan
            row = {"system": system, "seeds": len(seeds), "spread": spread}
            intervals.append(where | row | means[system].columns())
        for baseline, system in combinations(means, 2):
            difference = means[system] - means[baseline]
            row = {"system": system, "baseline": baseline, "p_value": difference.p_value()}
            tests.append(where | row | difference.columns("difference"))
    return (
        table(intervals, "test_set system metric value low high confidence seeds spread"),
        table(tests, "test_set system baseline metric difference low high confidence p_value"),
    )
