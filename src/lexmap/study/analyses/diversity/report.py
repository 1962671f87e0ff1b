"""The diversity of the candidates as a table, and in a sentence for each set."""

import math
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.study.config.study import Study
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import Display, cells, estimated, mean
from lexmap.study.report.names import (
    interval,
    intervals_note,
    number,
    percent,
    sweep_title,
    system_name,
)

_SHOWN_ORDERS = (1, 2, 4)


def diversity_display(diversity: pd.DataFrame, intervals: str) -> Display:
    groups = []
    for name, of_set in by(diversity, "test_set"):
        rows = [
            [
                *cells(system_name(row["system"]), row["beam"]),
                mean(row, "texts", 1),
                *(estimated(row, f"distinct_{n}", 1, 100) for n in _SHOWN_ORDERS),
                estimated(row, "self_bleu", 1),
            ]
            for row in records(of_set)
        ]
        groups.append((sweep_title(name, of_set), rows))
    distinct = [f"Distinct {n}-grams (%)" for n in _SHOWN_ORDERS]
    notes = [
        "Texts is the mean number of different texts in a list. Self-BLEU scores each candidate "
        "against the rest of its list, so lower is more varied. Compare lists of one length.",
        intervals,
        *caveats(diversity),
    ]
    header = ["System", "Beam", "Texts", *distinct, "Self-BLEU"]
    return Display("Diversity of the n-best lists", header, groups, notes)


def sentence(contrasts: pd.DataFrame) -> str:
    """LexMAP against GBS at the largest beam."""
    largest = contrasts[contrasts["beam"] == contrasts["beam"].max()]
    found = {row["quantity"]: row for row in records(largest)}
    bleu, distinct = found["self_bleu"], found["distinct_4"]
    if math.isnan(bleu["difference"]):
        return "Self-BLEU needs lists of two candidates or more."
    low, high = bleu["difference_low"], bleu["difference_high"]
    verdict = "more" if high < 0 else "less" if low > 0 else "not clearly more or less"
    return (
        f"At beam {bleu['beam']}, LexMAP's lists are {verdict} varied than GBS's by self-BLEU: "
        f"{number(bleu['lexmap'], 1)} against {number(bleu['gbs'], 1)}, a difference of "
        f"{number(bleu['difference'], 1, signed=True)} {interval(low, high, 1, signed=True)}. "
        f"Of their 4-grams {percent(distinct['lexmap'])} are distinct, against "
        f"{percent(distinct['gbs'])}."
    )


def section(study: Study, tables: Tables) -> dict[str, Any]:
    note = intervals_note(study.bootstrap.confidence)
    shown = {name: diversity_display(tables[name], note) for name in study.plans["diversity"].shown}
    contrasts = by(tables["diversity_contrasts"].query("lexmap_system != ''"), "test_set")
    return shown | {"said": [(name, sentence(rows)) for name, rows in contrasts]}
