"""The length ratio and the rate of repeats, for the systems and for each beam of the sweep."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import over_seeds, table
from lexmap.metrics.lengths import lengths_and_repeats
from lexmap.records import Run
from lexmap.study.runs import failures, segments_of

_ESTIMATES = ("length_ratio", "repeats", "repeated_words")


def length_row(run: Run, settings: Bootstrap) -> dict[str, Any]:
    found = lengths_and_repeats([nbest.text for nbest in run.lists], segments_of(run), settings)
    return vars(run.key) | found | {"sentences": len(run.lists), "failed": failures(run.lists)}


def length_table(rows: Iterable[dict[str, Any]]) -> pd.DataFrame:
    estimates = " ".join(f"{name} {name}_low {name}_high" for name in _ESTIMATES)
    columns = f"test_set system beam sentences {estimates} reference_repeats"
    return table(over_seeds(rows, "test_set system beam"), columns, "failed")
