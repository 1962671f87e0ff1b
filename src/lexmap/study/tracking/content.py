"""Turns a study's files into what its runs hold. Nothing here needs wandb."""

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, records
from lexmap.records import read_run
from lexmap.study.analyses.base import Curve
from lexmap.study.tracking.runs import Row


def cells_of(frame: pd.DataFrame) -> tuple[list[Any], list[Any]]:
    """The columns and the rows."""

    def cell(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return [*frame.columns], [[*map(cell, row.values())] for row in records(frame)]


def data_summary(tables: Tables) -> dict[str, int]:
    summary = {
        f"filters/{r['pair']}/{r['step']}": r["sentences"] for r in records(tables["filters"])
    }
    for row in records(tables["sets"]):
        summary |= {f"sets/{row['test_set']}/{key}": row[key] for key in ("sentences", "terms")}
    return summary


def beam_rows(tables: Tables, curves: Iterable[Curve]) -> list[Row]:
    """One row for each beam size, with keys like `sweep/SET/METRIC/SYSTEM`."""
    rows: dict[int, Row] = defaultdict(dict)
    for curve in curves:
        table = tables.get(curve.table, pd.DataFrame())
        for row in records(table.query(curve.where) if curve.where and len(table) else table):
            for column in filter(row.__contains__, curve.columns):
                if math.isfinite(row[column]) and math.isfinite(row["beam"]):
                    name = f"{row['test_set']}/{curve.name.format_map(row | {'column': column})}"
                    rows[int(row["beam"])][f"{curve.prefix}/{name}/{row['system']}"] = row[column]
    return [{"beam": beam, **rows[beam]} for beam in sorted(rows)]


def translations(paths: Iterable[Path], sentences: int) -> dict[str, pd.DataFrame]:
    """For each set, its first sentences with each system's best output from its first seed."""
    tables: dict[str, dict[str, list[Any]]] = {}
    for run in map(read_run, paths) if sentences else []:
        lists = run.lists[:sentences]
        given: dict[str, list[Any]] = {
            "line": [nbest.example.line for nbest in lists],
            "source": [nbest.example.source for nbest in lists],
            "terms": [" | ".join(term.target for term in nbest.example.terms) for nbest in lists],
            "reference": [nbest.example.reference for nbest in lists],
        }
        columns = tables.setdefault(f"translations/{run.key.test_set}", given)
        columns.setdefault(f"{run.key.system} output", [nbest.text for nbest in lists])
    return {key: pd.DataFrame(columns) for key, columns in tables.items()}
