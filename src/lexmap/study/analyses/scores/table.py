"""The paper's Tables 1 and 2: each system's scores, their intervals and paired tests."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import average
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.metrics.base import Counts
from lexmap.metrics.comparison import count_all, estimates
from lexmap.metrics.neural.scores import Scores, read_scores
from lexmap.metrics.settings import Metrics
from lexmap.records import Run, RunKey, read_run
from lexmap.registry import METRICS
from lexmap.study.analyses.scores.lengths import length_row, length_table
from lexmap.study.contrasts import FAULTS
from lexmap.study.runs import aligned, failures, segments_of

NOT_RUN = "not run"


@dataclass(frozen=True)
class Measurement:
    """One metric's per-sentence statistics on one run's best outputs."""

    key: RunKey
    metric: str
    counts: Counts
    failed: int = 0

    @property
    def value(self) -> float:
        return self.counts.values()[0]


def measure(
    runs: Iterable[Run], neural: Sequence[Scores] = (), metrics: Metrics | None = None
) -> list[Measurement]:
    """`metrics` is the config's section, and `neural` has the scores of those that run apart."""
    measurements = []
    for run in aligned(runs):
        outputs, lines = [[n.text for n in run.lists]], [n.example.line for n in run.lists]
        apart = {
            s.metric: s.counts(lines, outputs)
            for s in neural
            if s.test_set == run.key.test_set and METRICS[s.metric].in_tables
        }
        segments = segments_of(run)
        counted = count_all(metrics, segments, outputs, apart)
        if not any(segments.forbidden):
            del counted["forbidden"]
        shown, failed = (name for name in counted if METRICS[name].in_tables), failures(run.lists)
        measurements += [Measurement(run.key, name, counted[name], failed) for name in shown]
    return measurements


def _measured(lists: list[Path], neural: list[Path], metrics: Metrics) -> list[Measurement]:
    return measure(map(read_run, lists), list(map(read_scores, neural)), metrics)


def score_tables(lists: list[Path], neural: list[Path], metrics: Metrics) -> Tables:
    found = _measured(lists, neural, metrics)
    return {
        "means": main_table(found),
        "seeds": seed_table(found),
        "signatures": signature_table(found),
    }


def tests_of(
    lists: list[Path], neural: list[Path], metrics: Metrics, bootstrap: Bootstrap
) -> Tables:
    intervals, tests = significance_tables(_measured(lists, neural, metrics), bootstrap)
    lengths = length_table(length_row(read_run(path), bootstrap) for path in lists)
    return {"intervals": intervals, "significance": tests, "lengths": lengths}


def _run_table(measurements: Sequence[Measurement], keys: str) -> pd.DataFrame:
    values: dict[RunKey, dict[str, float]] = defaultdict(dict)
    for each in measurements:
        values[each.key] |= {each.metric: each.value, "failed": each.failed}
        values[each.key][f"{each.metric}_truncated"] = each.counts.truncated_of(0)
    run = {each.metric for each in measurements}
    metrics = [metric for metric in METRICS if metric in run]
    rows = over_seeds((vars(key) | scores for key, scores in values.items()), keys)
    faults = " ".join(["failed", *(f"{metric}_truncated" for metric in metrics)])
    return table(rows, " ".join([keys, *metrics]), faults)


def seed_table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    """One row for each run, with a column for each metric that was run."""
    return _run_table(measurements, "test_set system beam seed")


def main_table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    """One row for each set and system: the mean over seeds."""
    return _run_table(measurements, "test_set system beam")


def signature_table(measurements: Sequence[Measurement]) -> pd.DataFrame:
    known = {(each.key.test_set, each.metric): each.counts.signature for each in measurements}
    rows = (
        {"test_set": name, "metric": metric, "signature": known.get((name, metric), NOT_RUN)}
        for name in dict.fromkeys(name for name, _ in known)
        for metric, entry in METRICS.items()
        if (name, metric) in known or (entry.settings and entry.in_tables)
    )
    return table(rows, "test_set metric signature")


def significance_tables(
    measurements: Sequence[Measurement], settings: Bootstrap
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each system's intervals, and a paired test of each system against every earlier one.

    With several seeds the quantity is the mean over seeds, and only sentences are resampled.
    """
    by_seed: dict[tuple[str, str], dict[str, list[Measurement]]] = defaultdict(dict)
    for each in measurements:
        if not np.isnan(each.value):
            by_seed[each.key.test_set, each.metric].setdefault(each.key.system, []).append(each)
    intervals, tests = [], []
    for (name, metric), systems in by_seed.items():
        where = {"test_set": name, "metric": metric, "confidence": settings.confidence}
        means = {
            system: average([estimates(each.counts, settings)[0] for each in seeds])
            for system, seeds in systems.items()
        }
        faults = {system: _faults(seeds) for system, seeds in systems.items()}
        for system, mean in means.items():
            row = {"system": system, "seeds": mean.seeds, "spread": mean.spread}
            low, high = mean.interval()
            intervals.append(
                where | row | {"value": mean.value, "low": low, "high": high} | faults[system]
            )
        for baseline, system in combinations(means, 2):
            difference = means[system] - means[baseline]
            row = {"system": system, "baseline": baseline, "p_value": difference.p_value()}
            both = {key: count + faults[baseline][key] for key, count in faults[system].items()}
            tests.append(where | row | difference.columns("difference") | both)
    tested = "test_set system baseline metric difference low high confidence p_value"
    return (
        table(intervals, "test_set system metric value low high confidence seeds spread", FAULTS),
        table(tests, tested, FAULTS),
    )


def _faults(seeds: Sequence[Measurement]) -> dict[str, float]:
    failed, truncated = zip(*((s.failed, s.counts.truncated_of(0)) for s in seeds), strict=True)
    return {"failed": fmean(failed), "truncated": fmean(truncated)}
