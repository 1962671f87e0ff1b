"""A row for each set, system and beam size."""

from pathlib import Path

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import estimate, ratio
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import over_seeds, table
from lexmap.records import read_run


def length_table(lists: list[Path], unit: str, bootstrap: Bootstrap) -> pd.DataFrame:
    def length(text: str) -> int:
        return len(text.split() if unit == "words" else text)

    rows = []
    for run in map(read_run, lists):
        lengths = np.array([[length(n.text), length(n.example.reference)] for n in run.lists])
        rows.append(vars(run.key) | {"length_ratio": estimate(lengths, ratio, bootstrap)})
    means = over_seeds(rows, "test_set system beam", "length_ratio")
    return table(means, "test_set system beam length_ratio low high")
