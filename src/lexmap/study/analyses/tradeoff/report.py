"""Quality against time as a table, and in a sentence for each set."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.registry import METRICS
from lexmap.study.analyses.tradeoff.table import standing
from lexmap.study.config.study import Study
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import Cell, Display, cells, estimated, spread
from lexmap.study.report.names import (
    digits_for,
    interval,
    intervals_note,
    number,
    p_value,
    plural,
    score,
    system_name,
)

Record = Mapping[str, Any]

_TESTED = ("bleu", "chrf")


def _speedup(row: Record) -> str:
    return f"{number(row['speedup'], digits_for([row['speedup']], 2))}×"


def _difference(row: Record, metric: str) -> Cell:
    if math.isnan(row[f"{metric}_p_value"]):
        return Cell("")
    text = number(row[f"{metric}_difference"], METRICS[metric].digits, signed=True)
    return Cell(
        text, (p_value(row[f"{metric}_p_value"], row["confidence"]),), standing(row, metric) != 0
    )


def _row(row: Record) -> list[Cell]:
    covered = interval(row["coverage_low"], row["coverage_high"], 1)
    shown = cells(system_name(row["system"]), row["beam"])
    shown.append(Cell(score(row["coverage"], "coverage") + spread(row, "coverage", 1), (covered,)))
    if "forbidden" in row:
        shown.append(Cell(score(row["forbidden"], "forbidden")))
    for metric in _TESTED:
        shown += [estimated(row, metric, METRICS[metric].digits), _difference(row, metric)]
    time = estimated(row, "milliseconds", digits_for([row["milliseconds"]], 3))
    return [*shown, time, Cell(_speedup(row))]


def tradeoff_display(tradeoff: pd.DataFrame, intervals: str) -> Display:
    groups = []
    for name, of_set in by(tradeoff, "test_set"):
        rows = records(of_set.sort_values("milliseconds", kind="stable"))
        baseline, timed = system_name(rows[0]["baseline"]), plural(rows[0]["sentences"], "sentence")
        groups.append((f"{name}, against {baseline} (timed on {timed})", list(map(_row, rows))))
    notes = [
        "The fastest system is first. Time is the mean at batch size 1, warm and without loading. "
        "Diff. and Speed are against the baseline. Differences that the paired bootstrap finds "
        "significant are bold; the tests are not corrected for their number.",
        intervals,
        *caveats(tradeoff),
    ]
    terms = [METRICS[name].label for name in ("coverage", "forbidden") if name in tradeoff]
    header = ["System", "Beam", *terms, "BLEU", "Diff.", "chrF", "Diff.", "ms", "Speed"]
    return Display("Quality against time per sentence", header, groups, notes)


def sentence(of_set: pd.DataFrame) -> str:
    """Whether some DAT can stand in for the baseline."""
    rows = {row["system"]: row for row in records(of_set)}
    baseline = rows[of_set["baseline"].iloc[0]]
    name = system_name(baseline["system"])
    rivals = [
        row
        for row in rows.values()
        if row["model"] == "dat" and row is not baseline
        if not row["coverage"] < baseline["coverage"]  # A set without terms has no coverage.
        if not row.get("forbidden", 0) > baseline.get("forbidden", 0)
    ]
    covering = "" if math.isnan(baseline["coverage"]) else f" that cover as many terms as {name}"
    if not math.isnan(baseline.get("forbidden", math.nan)):
        covering = f" that keep the terms and bans as well as {name}"
    if not rivals:
        return f"There are no DAT systems{covering or f' to set against {name}'}."
    level = [row for row in rivals if all(standing(row, metric) >= 0 for metric in _TESTED)]
    if level:
        best = min(level, key=lambda row: row["milliseconds"])
        verb = "is" if len(level) == 1 else "are"
        verdict = f"{len(level)} {verb} not significantly below {name} in BLEU or chrF. The fastest"
    else:
        best = max(rivals, key=lambda row: row["bleu"])
        verdict = f"every one is significantly below {name} in BLEU or chrF. The best in BLEU"
    differences = " and ".join(
        f"{_difference(best, metric).text} {METRICS[metric].label} "
        f"({p_value(best[f'{metric}_p_value'], best['confidence'])})"
        for metric in _TESTED
    )
    return (
        f"Of the DAT systems{covering}, {verdict} is {system_name(best['system'])}, with "
        f"{differences} at {_speedup(best)} the speed."
    )


def section(study: Study, tables: Tables) -> dict[str, Any]:
    if "tradeoff" not in tables:
        return {}
    return {
        "tradeoff": tradeoff_display(
            tables["tradeoff"], intervals_note(study.bootstrap.confidence)
        ),
        "said": [(name, sentence(rows)) for name, rows in by(tables["tradeoff"], "test_set")],
    }
