"""Turns a study's files into what its runs hold. Nothing here needs wandb."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lexmap.analysis.tables import records
from lexmap.io.files import StrPath
from lexmap.records import Run
from lexmap.study.tracking.ledger import Artifact, Row, Table

_MOST_ROWS = 200_000  # wandb refuses more.
_IDENTIFIERS = ("test_set", "system", "beam")
# What each of these tables adds to the curves against beam size.
_SWEPT = {
    "sweep": ("bleu", "chrf", "coverage"),
    "mass": ("mass", "top1_per_token", "rest_per_token"),
    "speed": ("seconds_per_sentence",),
    "diversity": ("distinct_4", "self_bleu"),
    "exact_mass": ("share", "exact_share"),
    "rescoring": ("top1_missed",),
    "search_errors": ("missed", "length"),
}


def table_of(frame: pd.DataFrame) -> Table:
    def cell(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    rows = [[cell(value) for value in row.values()] for row in records(frame.head(_MOST_ROWS))]
    return Table(columns=list(frame.columns), rows=rows)


def _points(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, str, dict[str, Any], float]]:
    """Each score: its section, its metric, the table's row, and its value."""
    for name in ("main", "validation"):
        for row in records(tables[name]) if name in tables else []:
            yield from ((name, key, row, row[key]) for key in row if key not in _IDENTIFIERS)
    for name, metrics in _SWEPT.items():
        for row in records(tables[name]) if name in tables else []:
            if row.get("selection", "top1") == "top1":
                yield from (("sweep", metric, row, row[metric]) for metric in metrics)
            else:
                yield "sweep", f"bleu_{row['selection']}", row, row["bleu"]


def beam_rows(tables: Mapping[str, pd.DataFrame]) -> list[Row]:
    """One row for each beam size, with keys like `sweep/SET/METRIC/SYSTEM`.

    The main table and the sweep stay apart, since the sweep may use fewer sentences and seeds.
    """
    rows: dict[int, Row] = defaultdict(dict)
    for section, metric, row, value in _points(tables):
        if math.isfinite(value):
            rows[row["beam"]][f"{section}/{row['test_set']}/{metric}/{row['system']}"] = value
    return [{"beam": beam, **rows[beam]} for beam in sorted(rows)]


def translation_tables(runs: Iterable[Run], sentences: int) -> dict[str, Table]:
    """For each set, its first sentences with each system's best output from its first seed."""
    tables: dict[str, Table] = {}
    for run in runs if sentences else []:
        lists = run.lists[:sentences]
        key, column = f"translations/{run.key.test_set}", f"{run.key.system} output"
        if key not in tables:
            examples = [nbest.example for nbest in lists]
            tables[key] = Table(
                columns=["line", "source", "terms", "reference"],
                rows=[
                    [e.line, e.source, " | ".join(term.target for term in e.terms), e.reference]
                    for e in examples
                ],
            )
        if column not in tables[key].columns:
            tables[key].columns.append(column)
            for row, nbest in zip(tables[key].rows, lists, strict=True):
                row.append(nbest.text)
    return tables


def files_artifact(name: str, kind: str, paths: Sequence[StrPath], root: StrPath) -> Artifact:
    """An artifact whose files keep their paths below `root`."""
    files = {Path(path).relative_to(root).as_posix(): Path(path).absolute() for path in paths}
    return Artifact(name=name, type=kind, files=files)


def model_artifact(name: str, folder: StrPath, weights: bool) -> Artifact:
    paths = [
        path
        for path in sorted(Path(folder).rglob("[!.]*"))
        if path.is_file() and (weights or path.suffix != ".safetensors")
    ]
    artifact = files_artifact(name, "model", paths, folder)
    return artifact.model_copy(update={"metadata": {"weights": weights}})
