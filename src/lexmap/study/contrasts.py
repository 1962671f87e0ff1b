"""LexMAP against GBS on one quantity: the rows from which the findings are judged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lexmap.analysis.bootstrap import Estimate
from lexmap.analysis.tables import over_seeds, table

COLUMNS = (
    "test_set quantity beam sentences gbs gbs_low gbs_high lexmap lexmap_low lexmap_high "
    "difference difference_low difference_high"
)
FAULTS = "failed truncated"


@dataclass(frozen=True)
class Quantity:
    """What is compared, at which beam, and on how many sentences of which set."""

    test_set: str
    quantity: str
    beam: int
    sentences: int


def contrast_table(
    estimates: Iterable[tuple[Quantity, str, Estimate]], runs: Iterable[Mapping[str, Any]] = ()
) -> pd.DataFrame:
    """One row for each quantity that both systems have, as the mean of its seeds' estimates.

    The difference is LexMAP minus GBS. `runs` are the rows that the estimates come from, and a set
    gets the most `failed` and `truncated` sentences of any.
    """
    faults: dict[str, Counter[str]] = defaultdict(Counter)
    for run in runs:
        if run["system"] in ("gbs", "lexmap"):
            faults[run["test_set"]] |= Counter({key: run.get(key, 0) for key in FAULTS.split()})
    grouped: dict[Quantity, dict[str, list[Estimate]]] = {}
    for quantity, system, estimate in estimates:
        grouped.setdefault(quantity, {}).setdefault(system, []).append(estimate)
    rows = (
        vars(quantity)
        | {"gbs": gbs, "lexmap": lexmap, "difference": lexmap - gbs}
        | faults[quantity.test_set]
        for quantity, seeds in grouped.items()
        for gbs, lexmap in zip(seeds.get("gbs", []), seeds.get("lexmap", []), strict=False)
    )
    return table(over_seeds(rows, "test_set quantity beam"), COLUMNS, FAULTS)
