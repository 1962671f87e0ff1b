"""What went into a study: its test sets, what the filters dropped, and how training went."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, table
from lexmap.io.files import StrPath, read_json, read_jsonl

# Which model a file belongs to: its `pair`, `model` and `seed`.
ModelKey = Mapping[str, Any]


def set_table(summaries: Mapping[str, StrPath]) -> pd.DataFrame:
    rows = (read_json(path) | {"test_set": name} for name, path in summaries.items())
    return table(rows, "test_set pair sentences terms term_order in_training")


def filter_table(counts: Mapping[str, StrPath]) -> pd.DataFrame:
    """For each pair: the sentence pairs read, those that each filter dropped, and those kept."""
    rows = []
    for pair, path in counts.items():
        found = read_json(path)
        for step, count in {
            "read": found["read"],
            **found["dropped"],
            "kept": found["kept"],
        }.items():
            percent = 100 * count / max(found["read"], 1)
            rows.append({"pair": pair, "step": step, "sentences": count, "percent": percent})
    return table(rows, "pair step sentences percent")


def model_table(models: Sequence[ModelKey], cards: Sequence[StrPath]) -> pd.DataFrame:
    rows = []
    for model, path in zip(models, cards, strict=True):
        training = read_json(path)["training"]
        skipped = {f"skipped_{part}": count for part, count in training["skipped"].items()}
        rows.append({**training, **skipped, **model})
    columns = "pair model seed parameters updates seconds valid_bleu skipped_train skipped_valid"
    return table(rows, columns)


def training_table(models: Sequence[ModelKey], logs: Sequence[StrPath]) -> pd.DataFrame:
    """One row for each logged update. If a log names an update twice, its later values stand."""
    rows: list[dict[str, Any]] = []
    for model, path in zip(models, logs, strict=True):
        updates: dict[int, dict[str, Any]] = {}
        for _, row in read_jsonl(path):
            updates.setdefault(row["update"], {}).update(row)
        rows += ({**updates[update], **model} for update in sorted(updates))
    columns = "pair model seed update epoch seconds loss smoothed_loss gradient_norm learning_rate"
    return table(rows, f"{columns} valid_loss valid_bleu")


def all_tables(
    summaries: dict[str, Path],
    counts: dict[str, Path],
    trained: list[dict[str, Any]],
    folders: list[Path],
    logs: list[Path],
) -> Tables:
    return {
        "sets": set_table(summaries),
        "filters": filter_table(counts),
        "models": model_table(trained, [folder / "model.json" for folder in folders]),
        "training": training_table(trained, logs),
    }
