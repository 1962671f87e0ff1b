"""The page's tables of data and models."""

from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, over_seeds, records
from lexmap.study.config.study import Study
from lexmap.study.report.display import Display, cells, mean
from lexmap.study.report.names import NO_VALUE, model_name, number

_ORDERS = {
    "source": "as in the source",
    "reference": "as in the reference",
    "list": "as published",
    "": NO_VALUE,
}


def sets_display(sets: pd.DataFrame, ordered: bool) -> Display:
    rows = [
        cells(row["test_set"], row["pair"], _ORDERS[row["term_order"]])
        + cells(*(number(row[column], 0) for column in ("sentences", "terms", "in_training")))
        for row in records(sets)
    ]
    notes = [
        "By default, systems "
        + ("keep terms in this order." if ordered else "may reorder the terms."),
        "In training counts the sentences whose source is also in the training data.",
    ]
    header = ["Set", "Pair", "Terms are listed", "Sentences", "Terms", "In training"]
    return Display("Test and validation sets", header, [("", rows)], notes, text_columns=3)


def filters_display(filters: pd.DataFrame) -> Display:
    def label(step: str) -> str:
        return step.title() if step in ("read", "kept") else f"Dropped: {step.replace('_', ' ')}"

    groups = [
        (
            pair,
            [
                cells(label(row["step"]), f"{row['sentences']:,}", number(row["percent"], 2))
                for row in records(steps)
            ],
        )
        for pair, steps in by(filters, "pair")
    ]
    return Display("What the filters dropped from the training data", ["", "Pairs", "%"], groups)


def models_display(models: pd.DataFrame) -> Display:
    rows = [
        [
            *cells(row["pair"], model_name(row["model"]), len(seeds), f"{row['parameters']:,}"),
            *(mean(row, "updates", 0), mean(row, "seconds", 1, 1 / 60), mean(row, "valid_bleu", 2)),
            *cells(f"{row['skipped_train']:,} / {row['skipped_valid']:,}"),
        ]
        for _, seeds in models.groupby(["pair", "model"], sort=False)
        for row in over_seeds(records(seeds), "pair model")
    ]
    header = [
        "Pair",
        "Model",
        "Seeds",
        "Parameters",
        "Updates",
        "Minutes",
        "Valid. BLEU",
        "Skipped",
    ]
    note = "Skipped counts the training / validation pairs that did not fit the model."
    return Display("Models", header, [("", rows)], [note], text_columns=2)


def pretrained_display(study: Study) -> Display | None:
    rows = [
        cells(
            pair,
            model_name(name),
            each.model,
            ", ".join(f"{k}: {v!r}" for k, v in each.given().items()),
        )
        for pair, data in study.pairs.items()
        for name, each in data.pretrained.items()
    ]
    header = ["Pair", "Model", "Taken from", "With"]
    return (
        Display("Models not trained here", header, [("", rows)], text_columns=4) if rows else None
    )


def section(study: Study, tables: Tables) -> dict[str, Any]:
    return {
        "sets": sets_display(tables["sets"], study.decoding.ordered),
        "filters": filters_display(tables["filters"]),
        "models": models_display(tables["models"]),
        "pretrained": pretrained_display(study),
    }
