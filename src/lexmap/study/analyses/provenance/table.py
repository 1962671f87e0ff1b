"""A row for each input, and one for each trained model."""

from pathlib import Path
from typing import Any

import pandas as pd

from lexmap.analysis.tables import table
from lexmap.models.family import read_description
from lexmap.study.job_files import record_of
from lexmap.study.lineage.checksums import Checksums
from lexmap.study.lineage.record import Record
from lexmap.training.code import UNKNOWN, revision_of_trainer

Trained = tuple[tuple[str, str, int], Path, dict[str, Path]]


def provenance_tables(files: list[Path], trained: list[Trained]) -> dict[str, pd.DataFrame]:
    checksums = Checksums()
    inputs = [{"file": str(path), "sha256": checksums.of(path)} for path in files]
    models = [_row(*each, checksums) for each in trained]
    return {
        "inputs": table(inputs, "file sha256"),
        "trained_by": table(models, "pair model seed code same_code same_data"),
    }


def _row(
    key: tuple[str, str, int], model: Path, data: dict[str, Path], checksums: Checksums
) -> dict[str, Any]:
    """What is not known, as of a model that a user's own rule trained, is left empty."""
    stored, record = read_description(model), Record.read(record_of(model))
    code = stored.get("training", {}).get("code") or [UNKNOWN]
    now = revision_of_trainer(stored["kind"])
    then = {path: record and record.inputs.get(str(path)) for path in data.values()}
    same = [checksums.of(path) == was for path, was in then.items() if was]
    return dict(zip(("pair", "model", "seed"), key, strict=True)) | {
        "code": "; then ".join(code),
        "same_code": None if UNKNOWN in code else all(now in each for each in code),
        "same_data": all(same) if same else None,
    }
