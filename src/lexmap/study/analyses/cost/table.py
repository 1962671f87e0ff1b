"""A row for each job that has a benchmark file."""

from pathlib import Path

import pandas as pd

from lexmap.analysis.tables import table

_COLUMNS = {"s": "seconds", "cpu_time": "cpu_seconds", "max_rss": "megabytes"}


def cost_table(folder: Path, after: list[Path]) -> pd.DataFrame:
    """In the order in which the jobs ended. `after` are files that come after all of them."""
    rows = []
    for path in sorted(folder.rglob("*.tsv"), key=lambda path: path.stat().st_mtime):
        rule, *job = path.relative_to(folder).with_suffix("").parts
        measured = pd.read_csv(path, sep="\t", na_values=["-", "NA"]).rename(columns=_COLUMNS)
        rows.append({"rule": rule, "job": "/".join(job), **measured.max(numeric_only=True)})
    return table(rows, f"rule job {' '.join(_COLUMNS.values())}")
