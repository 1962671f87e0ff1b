"""LexMAP against GBS on one quantity: the rows from which the findings are judged."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from lexmap.analysis.bootstrap import Estimate
from lexmap.analysis.tables import table

COLUMNS = (
    "test_set quantity beam sentences gbs gbs_low gbs_high lexmap lexmap_low lexmap_high "
    "difference difference_low difference_high"
)


@dataclass(frozen=True)
class Quantity:
    """What is compared, at which beam, and on how many sentences of which set."""

    test_set: str
    quantity: str
    beam: int
    sentences: int


def contrast_table(estimates: Iterable[tuple[Quantity, str, Estimate]]) -> pd.DataFrame:
    """One row for each quantity that both systems have. The difference is LexMAP minus GBS."""
    grouped: dict[Quantity, dict[str, Estimate]] = {}
    for quantity, system, estimate in estimates:
        grouped.setdefault(quantity, {})[system] = estimate
    rows = (
        vars(quantity) | _columns(systems | {"difference": systems["lexmap"] - systems["gbs"]})
        for quantity, systems in grouped.items()
        if "gbs" in systems and "lexmap" in systems
    )
    return table(rows, COLUMNS)


def _columns(estimates: Mapping[str, Estimate]) -> dict[str, float]:
    columns: dict[str, float] = {}
    for name, estimate in estimates.items():
        columns |= estimate.named(name)
    return columns
