"""What a table's numbers hide, in words for its notes and for under its figure."""

import pandas as pd

from lexmap.registry import METRICS
from lexmap.study.report.names import system_name

_MOST_NAMED = 6
_MEAN = ", as the mean over seeds"


def caveats(frame: pd.DataFrame) -> list[str]:
    """A sentence for each of the table's counts of faults that is above 0 somewhere."""
    meanings = {
        "failed": "Sentences that failed to decode, and count as empty",
        "left_out": "Sentences without an exact answer, which are left out",
        "truncated": "Sentences with a candidate too long for a neural reranker to read whole",
    }
    for name, metric in METRICS.items():
        meanings[f"{name}_truncated"] = f"Sentences too long for {metric.label} to read whole"
    return [
        f"{meaning}{_MEAN if f'{column}_std' in frame else ''}: {_whose(frame, column)}."
        for column, meaning in meanings.items()
        if column in frame and frame[column].max() > 0
    ]


def _whose(frame: pd.DataFrame, column: str) -> str:
    named, keys = [], [key for key in ("test_set", "system") if key in frame]
    for (name, *system), counts in frame.groupby(keys, sort=False)[column]:
        if (most := counts.max()) > 0:
            # Without a system, a count is already the highest of several runs.
            bound = "up to " if counts.min() < most or not system else ""
            whose = "".join(f" for {system_name(str(each))}" for each in system)
            named.append(f"{bound}{round(most, 2):g}{whose} on {name}")
    if (more := len(named) - _MOST_NAMED) > 0:
        named[_MOST_NAMED:] = [f"and {more} more in the CSV file"]
    return "; ".join(named)
