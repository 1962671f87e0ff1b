"""Table 3: decoding time against beam size."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from lexmap.analysis.bootstrap import estimate_mean
from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import Tables, over_seeds, table
from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, read_json, read_jsonl
from lexmap.study.contrasts import Quantity, contrast_table


@dataclass(frozen=True)
class Timing:
    """Seconds by (set, system, beam) and then by line, and the machine that took them.

    `failed` counts the sentences whose time is that of a failure.
    """

    seconds: dict[tuple[str, str, int], dict[int, float]]
    machine: dict[str, Any]
    failed: Counter[tuple[str, str, int]] = field(default_factory=Counter)


def read_timing(times: StrPath, machine: StrPath) -> Timing:
    seconds: dict[tuple[str, str, int], dict[int, float]] = defaultdict(dict)
    failed: Counter[tuple[str, str, int]] = Counter()
    for number, row in read_jsonl(times):
        try:
            key = row["test_set"], row["system"], row["beam"]
            seconds[key][row["line"]] = float(row["seconds"])
            failed[key] += bool(row.get("failed"))
        except (KeyError, TypeError, ValueError):
            raise LexmapError(f"{times}, line {number}: not a sentence's decoding time") from None
    if len({frozenset(lines) for lines in seconds.values()}) > 1:
        raise LexmapError(f"{times}: the systems and beams were not timed on the same sentences")
    return Timing(seconds, read_json(machine), failed)


def time_rows(timing: Timing, settings: Bootstrap) -> Iterator[dict[str, Any]]:
    for (name, system, beam), by_line in timing.seconds.items():
        seconds = [by_line[line] for line in sorted(by_line)]
        yield (
            {"test_set": name, "system": system, "beam": beam, "sentences": len(seconds)}
            | {"seconds_per_sentence": estimate_mean(seconds, settings)}
            | {"median": np.median(seconds), "total_seconds": sum(seconds)}
            | {"failed": timing.failed[name, system, beam]}
            | timing.machine
        )


def speed_tables(timings: list[tuple[Path, Path]], bootstrap: Bootstrap) -> Tables:
    """Seconds per sentence, and how many times they grow from the smallest beam to the largest."""
    rows, growth = [], []
    for files in timings:
        found = sorted(time_rows(read_timing(*files), bootstrap), key=itemgetter("system", "beam"))
        rows += found
        for system, of_system in groupby(found, itemgetter("system")):
            first, *others = of_system
            for last in others[-1:]:
                quantity = Quantity(
                    last["test_set"], "time_growth", last["beam"], last["sentences"]
                )
                times = last["seconds_per_sentence"] / first["seconds_per_sentence"]
                growth.append((quantity, system, times))
    means = over_seeds(rows, "test_set system beam", "seconds_per_sentence")
    columns = (
        "test_set system beam sentences seconds_per_sentence low high median total_seconds "
        "device threads hardware"
    )
    return {"table": table(means, columns, "failed"), "contrasts": contrast_table(growth, rows)}
