"""Table 3: decoding time against beam size."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lexmap.analysis.bootstrap import Estimate, estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import table
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_json, read_jsonl
from lexmap.study.contrasts import Quantity, contrast_table


@dataclass(frozen=True)
class Timing:
    """Seconds by (set, system, beam) and then by line, and the machine that took them."""

    seconds: dict[tuple[str, str, int], dict[int, float]]
    machine: dict[str, Any]


def read_timing(times: StrPath, machine: StrPath) -> Timing:
    seconds: dict[tuple[str, str, int], dict[int, float]] = defaultdict(dict)
    for number, row in read_jsonl(times):
        try:
            key = row["test_set"], row["system"], row["beam"]
            seconds[key][row["line"]] = float(row["seconds"])
        except (KeyError, TypeError, ValueError):
            raise LexmapError(f"{times}, line {number}: not a sentence's decoding time") from None
    if len({frozenset(lines) for lines in seconds.values()}) > 1:
        raise LexmapError(f"{times}: the systems and beams were not timed on the same sentences")
    return Timing(seconds, read_json(machine))


def speed_tables(
    timings: Iterable[Timing], settings: Bootstrap
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Seconds per sentence, and how many times they grow from the smallest beam to the largest."""
    rows = []
    means: dict[tuple[str, str, int], dict[int, Estimate]] = defaultdict(dict)
    for timing in timings:
        for (name, system, beam), by_line in sorted(timing.seconds.items()):
            seconds = [by_line[line] for line in sorted(by_line)]
            mean = means[name, system, len(seconds)][beam] = estimate_mean(seconds, settings)
            rows.append(
                {"test_set": name, "system": system, "beam": beam, "sentences": len(seconds)}
                | mean.columns("seconds_per_sentence")
                | {"median": np.median(seconds), "total_seconds": sum(seconds)}
                | timing.machine
            )
    growth = (
        (Quantity(name, "time_growth", max(by), sentences), system, by[max(by)] / by[min(by)])
        for (name, system, sentences), by in means.items()
        if len(by) > 1
    )
    columns = (
        "test_set system beam sentences seconds_per_sentence low high median total_seconds "
        "device threads hardware"
    )
    return table(rows, columns), contrast_table(growth)
