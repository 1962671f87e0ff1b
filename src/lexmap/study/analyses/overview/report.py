"""The page's smaller tables: data, models, signatures, and what went wrong."""

from collections.abc import Collection

import pandas as pd

from lexmap.analysis.tables import by, records
from lexmap.study.config.study import Study
from lexmap.study.report.display import Display, cells
from lexmap.study.report.names import METRICS, MODELS, NO_VALUE, number, system_name

_MOST_ROWS = 50
_ORDERS = {
    "source": "as in the source",
    "reference": "as in the reference",
    "list": "as published",
    "": NO_VALUE,
}
_REASONS = {
    "unwritable": "the model cannot write it",
    "error": "the sentence failed",
    "absent": "it is not in the output",
}


def sets_display(sets: pd.DataFrame, ordered: bool) -> Display:
    rows = [
        cells(row["test_set"], row["pair"], _ORDERS[row["term_order"]])
        + cells(*(number(row[column], 0) for column in ("sentences", "terms", "in_training")))
        for row in records(sets)
    ]
    notes = [
        "GBS and LexMAP " + ("keep terms in this order." if ordered else "may reorder the terms."),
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
        cells(
            row["pair"],
            MODELS[row["model"]],
            row["seed"],
            f"{row['parameters']:,}",
            f"{row['updates']:,}",
            number(row["seconds"] / 60, 1),
            number(row["valid_bleu"], 2),
            f"{row['skipped_train']:,} / {row['skipped_valid']:,}",
        )
        for row in records(models)
    ]
    header = ["Pair", "Model", "Seed", "Parameters", "Updates", "Minutes", "Valid. BLEU", "Skipped"]
    note = "Skipped counts the training / validation pairs that did not fit the model."
    return Display("Models", header, [("", rows)], [note], text_columns=2)


def pretrained_display(study: Study) -> Display | None:
    rows = [
        cells(
            pair,
            MODELS[kind],
            each.model,
            ", ".join(f"{k}: {v!r}" for k, v in each.given().items()),
        )
        for pair, data in study.pairs.items()
        for kind, each in data.pretrained.items()
    ]
    header = ["Pair", "Model", "Taken from", "With"]
    return (
        Display("Models not trained here", header, [("", rows)], text_columns=4) if rows else None
    )


def _problems(title: str, found: pd.DataFrame, column: str, file: str) -> Display | None:
    if found.empty:
        return None
    rows = [
        cells(
            *(row["test_set"], system_name(row["system"]), row["seed"], row["line"], row[column]),
            _REASONS.get(row["reason"], row["reason"]),
        )
        for row in records(found.head(_MOST_ROWS))
    ]
    header = ["Set", "System", "Seed", "Line", column.title(), "Why"]
    note = f"{len(found):,} in all. See tables/{file}.csv."
    return Display(title, header, [("", rows)], [note], text_columns=len(header))


def missed_display(missed: pd.DataFrame, constrained: Collection[str]) -> Display | None:
    found = missed[missed["system"].isin(constrained)]
    return _problems("Terms missed by systems that were given them", found, "term", "missed_terms")


def failures_display(failures: pd.DataFrame) -> Display | None:
    return _problems("Sentences that failed, and count as empty", failures, "source", "failures")
