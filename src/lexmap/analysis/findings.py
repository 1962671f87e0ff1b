"""Whether the paper's findings hold on this study's numbers.

A finding is a few conditions, each that some quantity lies above or below a threshold. A
condition is met if the quantity's whole interval is on the right side, and refuted if none of it
is. A finding holds if all its conditions are met, and does not hold if any is refuted.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lexmap.analysis.contrasts import COLUMNS
from lexmap.analysis.tables import records, table

HOLDS, FAILS, UNCLEAR, NOT_RUN = "holds", "does not hold", "unclear", "not run"
# Resampling fewer sentences gives intervals that are far too narrow.
FEWEST_SENTENCES = 10


@dataclass(frozen=True)
class Condition:
    """`column` of a contrast lies above, or below, `threshold`. `claim` says so in words."""

    claim: str
    column: str
    above: bool
    threshold: float = 0.0

    def verdict(self, row: Mapping[str, Any]) -> str:
        sign = 1 if self.above else -1
        margins = [sign * (row[f"{self.column}_{end}"] - self.threshold) for end in ("low", "high")]
        if min(margins) > 0:
            return HOLDS
        return FAILS if max(margins) <= 0 else UNCLEAR


@dataclass(frozen=True)
class Finding:
    """`needs` says what a study must have for the `quantity` to exist."""

    quantity: str
    conditions: tuple[Condition, ...]
    needs: str


def _reranking(reranker: str, needs: str) -> Finding:
    conditions = (
        Condition("reranking raises LexMAP's BLEU", "lexmap", above=True),
        Condition("LexMAP gains more than GBS", "difference", above=True),
    )
    return Finding(f"gain_{reranker}", conditions, needs)


FINDINGS = {
    "degradation": Finding(
        "bleu_change",
        (
            Condition("GBS's top-1 BLEU falls as the beam grows", "gbs", above=False),
            Condition("LexMAP's change is better than GBS's", "difference", above=True),
        ),
        "a sweep over two beam sizes or more",
    ),
    "position": Finding(
        "position",
        (
            Condition("GBS's candidates diverge after the middle on average", "gbs", True, 0.5),
            Condition("LexMAP's diverge earlier than GBS's", "difference", above=False),
        ),
        "a sweep whose beams hold two candidates or more",
    ),
    "mass": Finding(
        "mass",
        (Condition("LexMAP's beam holds more than GBS's at every size", "difference", True),),
        "a sweep",
    ),
    "reranking_comet_qe": _reranking("comet_qe", "a sweep and the metric comet_qe"),
    "reranking_consensus": _reranking("consensus", "a sweep"),
    "reranking_transformer": _reranking("transformer", "a sweep"),
    "scaling": Finding(
        "time_growth",
        (Condition("LexMAP's time grows by a smaller factor than GBS's", "difference", False),),
        "a sweep over two beam sizes or more",
    ),
}


def _all(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    return FAILS if FAILS in found else UNCLEAR if UNCLEAR in found else HOLDS


def judge(finding: Finding, rows: Sequence[Mapping[str, Any]]) -> tuple[str, str]:
    """The verdict on one set's contrasts, which must all agree with the finding, and its reason."""
    if not rows or any(math.isnan(row["difference"]) for row in rows):
        return NOT_RUN, f"This needs {finding.needs}."
    if rows[0]["sentences"] < FEWEST_SENTENCES:
        return UNCLEAR, f"A verdict needs {FEWEST_SENTENCES} sentences or more."
    verdicts = [_all(map(condition.verdict, rows)) for condition in finding.conditions]
    words = {HOLDS: "Shown", FAILS: "Refuted", UNCLEAR: "Neither shown nor refuted"}
    pairs = zip(verdicts, finding.conditions, strict=True)
    return _all(verdicts), " ".join(f"{words[v]}: {condition.claim}." for v, condition in pairs)


def findings_table(contrasts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One row for each finding and set, with the numbers at the largest beam."""
    measured = [row for frame in contrasts for row in records(frame)]
    rows = []
    for name, finding in FINDINGS.items():
        for test_set in dict.fromkeys(row["test_set"] for row in measured) or [""]:
            where = {"test_set": test_set, "quantity": finding.quantity}
            own = [row for row in measured if where.items() <= row.items()]
            verdict, reason = judge(finding, own)
            numbers = max(own, key=lambda row: row["beam"], default=where)
            rows.append({"finding": name, "verdict": verdict, "reason": reason} | numbers)
    return table(rows, f"finding verdict {COLUMNS} reason")


def overall(verdicts: Iterable[str]) -> str:
    """One verdict for several sets: theirs if those that were run agree, and otherwise unclear."""
    found = set(verdicts) - {NOT_RUN}
    return UNCLEAR if len(found) > 1 else next(iter(found), NOT_RUN)
