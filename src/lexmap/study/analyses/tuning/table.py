"""Tables about a study's systems: what tuning tried, and how long each takes."""

from collections.abc import Iterable

import pandas as pd

from lexmap.analysis.bootstrap import estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import table
from lexmap.io.files import StrPath, read_jsonl
from lexmap.study.analyses.speed.table import Timing
from lexmap.study.config.systems import TUNABLE


def tuning_table(trials: Iterable[StrPath]) -> pd.DataFrame:
    """A value that a system does not have is left empty."""
    rows = (row for path in trials for _, row in read_jsonl(path))
    columns = f"test_set system seed {' '.join(TUNABLE)} bleu chrf length_ratio metric chosen"
    return table(rows, columns)


def system_times_table(timings: Iterable[Timing], settings: Bootstrap) -> pd.DataFrame:
    """The mean time of a sentence, with its interval over resampled sentences."""
    rows = []
    for timing in timings:
        for (name, system, beam), by_line in timing.seconds.items():
            mean = estimate_mean([1000 * by_line[line] for line in sorted(by_line)], settings)
            key = {"test_set": name, "system": system, "beam": beam, "sentences": len(by_line)}
            rows.append(key | mean.columns("milliseconds"))
    return table(rows, "test_set system beam sentences milliseconds low high")
