"""What was chosen on validation data, and how much the choice mattered there."""

from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.registry import METRICS
from lexmap.study.config.study import Study
from lexmap.study.config.systems import TUNABLE
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import Cell, Display, Row, cells
from lexmap.study.report.names import number, system_name


def _row(trials: pd.DataFrame) -> Row:
    (chosen,) = records(trials[trials["chosen"]])
    choices, metric = [], chosen["metric"]
    for name in [name for name in TUNABLE if trials[name].nunique() > 1]:
        low, high = trials[name].min(), trials[name].max()
        edge = "†" if chosen[name] in (low, high) else ""
        choices.append(f"{name} {chosen[name]:g}{edge} (of {low:g} to {high:g})")
    return [
        *cells(system_name(chosen["system"]), "; ".join(choices), chosen["seed"], len(trials)),
        *(Cell(number(chosen[each], 2), bold=each == metric) for each in ("bleu", "chrf")),
        *cells(number(chosen["length_ratio"], 3), number(trials[metric].min(), 2)),
    ]


def tuning_display(tuning: pd.DataFrame) -> Display:
    groups = [
        (name, [_row(trials) for _, trials in of_set.groupby(["system", "seed"], sort=False)])
        for name, of_set in by(tuning, "test_set")
    ]
    notes = [
        "The bold metric made the choice, and Worst is its value at the worst point tried. "
        "† marks a value at an end of those tried. Length is over that of the references. "
        "Every point is in tables/tuning.csv.",
        *caveats(tuning),
    ]
    scores = [METRICS[metric].label for metric in ("bleu", "chrf")]
    header = ["System", "Chosen", "Seed", "Tried", *scores, "Length", "Worst"]
    return Display("Choices made on validation data", header, groups, notes, text_columns=2)


def section(study: Study, tables: Tables) -> dict[str, Any]:
    return {"tuning": tuning_display(tables["tuning"])}
