"""Each system's quality beside its time per sentence, and both against one baseline."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from lexmap.analysis.settings import Bootstrap, significant
from lexmap.analysis.tables import by, over_seeds, read_table, records, table
from lexmap.study.analyses.speed.table import read_timing, time_rows

QUALITIES = ("bleu", "chrf", "coverage")
_PARTS = ("", "_low", "_high", "_difference", "_p_value")


def times_table(timings: list[tuple[Path, Path]], bootstrap: Bootstrap) -> pd.DataFrame:
    """The mean time of a sentence, with its interval over resampled sentences."""
    rows = (
        row | {"milliseconds": row["seconds_per_sentence"].times(1000)}
        for files in timings
        for row in time_rows(read_timing(*files), bootstrap)
    )
    means = over_seeds(rows, "test_set system beam", "milliseconds")
    return table(means, "test_set system beam sentences milliseconds low high", "failed")


def joined_table(
    tables: list[Path], families: dict[str, str], baselines: list[str]
) -> pd.DataFrame:
    times, intervals, tests = map(read_table, tables)
    return tradeoff_table(times, intervals, tests, families, baselines)


def tradeoff_table(
    times: pd.DataFrame,
    intervals: pd.DataFrame,
    tests: pd.DataFrame,
    models: Mapping[str, str],
    baselines: list[str],
) -> pd.DataFrame:
    """One row for each test set and timed system. `models` has each system's family.

    A set's baseline is the first of `baselines` that was timed on it.
    """
    values = {(r["test_set"], r["system"], r["metric"]): r for r in records(intervals)}
    paired = {}
    for r in records(tests):
        where = r["test_set"], r["metric"]
        paired[*where, r["system"], r["baseline"]] = r["difference"], r["p_value"]
        paired[*where, r["baseline"], r["system"]] = -r["difference"], r["p_value"]

    rows = []
    for name, timed in by(times[times["test_set"].isin(intervals["test_set"])], "test_set"):
        systems = {row["system"]: row for row in records(timed)}
        baseline = next(system for system in baselines if system in systems)
        for system, time in systems.items():
            row: dict[str, Any] = time | {"model": models[system], "baseline": baseline}
            row |= {"milliseconds_low": time["low"], "milliseconds_high": time["high"]}
            row["speedup"] = systems[baseline]["milliseconds"] / time["milliseconds"]
            for metric in QUALITIES:
                if found := values.get((name, system, metric)):
                    test = paired.get((name, metric, system, baseline), (None, None))
                    numbers = found["value"], found["low"], found["high"], *test
                    row |= {metric + part: n for part, n in zip(_PARTS, numbers, strict=True)}
                    row |= {"confidence": found["confidence"], "failed": found.get("failed", 0)}
                    row |= {f"{metric}_std": found["spread"]} if found["seeds"] > 1 else {}
            row["forbidden"] = values.get((name, system, "forbidden"), {}).get("value", math.nan)
            rows.append(row)
    qualities = " ".join(metric + part for metric in QUALITIES for part in _PARTS)
    numbers_only = f"milliseconds milliseconds_low milliseconds_high speedup {qualities} confidence"
    numbers_only += "" if all(math.isnan(row["forbidden"]) for row in rows) else " forbidden"
    joined = table(rows, f"test_set system model beam baseline sentences {numbers_only}", "failed")
    return joined.astype(dict.fromkeys(numbers_only.split(), float))


def standing(row: Mapping[str, Any], metric: str) -> int:
    """1 if a row of that table is significantly above its baseline, -1 if below, and else 0."""
    if not significant(row[f"{metric}_p_value"], row["confidence"]):
        return 0
    return 1 if row[f"{metric}_difference"] > 0 else -1
