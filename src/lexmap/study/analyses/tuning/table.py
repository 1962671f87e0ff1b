"""What tuning tried."""

from pathlib import Path

import pandas as pd

from lexmap.analysis.tables import table
from lexmap.io.files import read_jsonl
from lexmap.study.config.systems import TUNABLE


def tuning_table(trials: list[Path]) -> pd.DataFrame:
    """A value that a system does not have is left empty."""
    rows = (row for path in trials for _, row in read_jsonl(path))
    columns = f"test_set system seed {' '.join(TUNABLE)} bleu chrf length_ratio metric chosen"
    return table(rows, columns, "failed")
