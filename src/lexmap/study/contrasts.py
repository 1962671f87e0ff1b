"""LexMAP against GBS on one quantity: the rows from which the findings are judged."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lexmap.analysis.bootstrap import Estimate
from lexmap.analysis.tables import over_seeds, table
from lexmap.study.config.analysis import PAPER_COMPARISON

COLUMNS = (
    "test_set quantity beam sentences gbs gbs_low gbs_high lexmap lexmap_low lexmap_high "
    "difference difference_low difference_high comparison gbs_system lexmap_system"
)
FAULTS = "failed truncated"

# By name: the system in GBS's place, and perhaps the one in LexMAP's.
Comparisons = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Quantity:
    """What is compared, at which beam, and on how many sentences of which set."""

    test_set: str
    quantity: str
    beam: int
    sentences: int


def contrast_table(
    estimates: Iterable[tuple[Quantity, str, Estimate]],
    runs: Iterable[Mapping[str, Any]] = (),
    comparisons: Comparisons = PAPER_COMPARISON,
) -> pd.DataFrame:
    """For each comparison, a row for each quantity of its first system, as the mean over seeds.

    The difference is the second system minus the first. `runs` are the rows that the estimates come
    from, and a set gets the most `failed` and `truncated` sentences of any run of either.
    """
    faults: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for run in runs:
        counts = Counter({key: run.get(key, 0) for key in FAULTS.split()})
        faults[run["test_set"], run["system"]] |= counts
    grouped: dict[Quantity, dict[str, list[Estimate]]] = defaultdict(lambda: defaultdict(list))
    for quantity, system, estimate in estimates:
        grouped[quantity][system].append(estimate)

    def rows(name: str, first: str, second: str = "") -> Iterator[dict[str, Any]]:
        for quantity, seeds in grouped.items():
            shared = vars(quantity) | {"comparison": name, "gbs_system": first}
            shared |= faults[quantity.test_set, first] | faults[quantity.test_set, second]
            if not seeds[second]:
                yield from (shared | {"gbs": gbs, "lexmap_system": ""} for gbs in seeds[first])
            for gbs, lexmap in zip(seeds[first], seeds[second], strict=False):
                both = {"gbs": gbs, "lexmap": lexmap, "difference": lexmap - gbs}
                yield shared | both | {"lexmap_system": second}

    every = (row for name, systems in comparisons.items() for row in rows(name, *systems))
    return table(over_seeds(every, "comparison test_set quantity beam"), COLUMNS, FAULTS)
