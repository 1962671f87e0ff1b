"""Whether the paper's findings hold on this study's numbers.

A finding is a few questions, each whether some quantity lies above or below a threshold. The answer
is yes if the quantity's whole interval does, and no if none of it does. A finding holds if every
answer is yes, and does not hold if any is no.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from lexmap.analysis.tables import read_table, records, table
from lexmap.study.contrasts import COLUMNS, FAULTS

HOLDS, FAILS, UNCLEAR, NOT_RUN = "holds", "does not hold", "unclear", "not run"
# Resampling fewer sentences gives intervals that are far too narrow.
FEWEST_SENTENCES = 10


@dataclass(frozen=True)
class Question:
    """Whether `column` of a quantity's contrasts lies on one `side` of `threshold`."""

    text: str
    quantity: str
    column: str
    side: Literal["above", "below"]
    threshold: float = 0.0

    def verdict(self, row: Mapping[str, Any]) -> str:
        sign = 1 if self.side == "above" else -1
        margins = [sign * (row[f"{self.column}_{end}"] - self.threshold) for end in ("low", "high")]
        if min(margins) > 0:
            return HOLDS
        return FAILS if max(margins) <= 0 else UNCLEAR


@dataclass(frozen=True)
class Finding:
    """`needs` says what a study must have for the questions to be asked."""

    needs: str
    questions: tuple[Question, ...]

    @property
    def quantities(self) -> list[str]:
        return list(dict.fromkeys(question.quantity for question in self.questions))


def _reranking(reranker: str, needs: str) -> Finding:
    gain = f"gain_{reranker}"
    questions = (
        Question("Does reranking raise LexMAP's BLEU?", gain, "lexmap", "above"),
        Question("Does LexMAP gain more than GBS?", gain, "difference", "above"),
    )
    return Finding(needs, questions)


FINDINGS = {
    "degradation": Finding(
        "a sweep over two beam sizes or more",
        (
            Question("Does GBS's BLEU fall as the beam grows?", "bleu_change", "gbs", "below"),
            Question("Does LexMAP fare better?", "bleu_change", "difference", "above"),
        ),
    ),
    "position": Finding(
        "a sweep whose beams hold two candidates or more",
        (
            Question("Is GBS's mean position past the middle?", "position", "gbs", "above", 0.5),
            Question("Is LexMAP's earlier?", "position", "difference", "below"),
            Question("Is LexMAP's spread more even?", "unevenness", "difference", "below"),
        ),
    ),
    "mass": Finding(
        "a sweep",
        (Question("Does LexMAP hold more at every beam size?", "mass", "difference", "above"),),
    ),
    "reranking_comet_qe": _reranking("comet_qe", "a sweep and the metric comet_qe"),
    "reranking_consensus": _reranking("consensus", "a sweep"),
    "reranking_transformer": _reranking("transformer", "a sweep"),
    "scaling": Finding(
        "a sweep over two beam sizes or more",
        (Question("Does LexMAP's time grow less?", "time_growth", "difference", "below"),),
    ),
}


def _all(verdicts: Iterable[str]) -> str:
    found = set(verdicts)
    return FAILS if FAILS in found else UNCLEAR if UNCLEAR in found else HOLDS


def judge(
    finding: Finding, contrasts: Mapping[str, Sequence[Mapping[str, Any]]]
) -> tuple[str, str]:
    """The verdict on one set, and its reason. A yes needs every row of its quantity to agree."""
    rows = [row for quantity in finding.quantities for row in contrasts[quantity]]
    if not all(contrasts.values()) or any(math.isnan(row["difference"]) for row in rows):
        return NOT_RUN, f"This needs {finding.needs}."
    if rows[0]["sentences"] < FEWEST_SENTENCES:
        return UNCLEAR, f"A verdict needs {FEWEST_SENTENCES} sentences or more."
    verdicts = {q.text: _all(map(q.verdict, contrasts[q.quantity])) for q in finding.questions}
    answers = {HOLDS: "Yes.", FAILS: "No.", UNCLEAR: "Cannot tell."}
    reason = " ".join(f"{question} {answers[verdict]}" for question, verdict in verdicts.items())
    return _all(verdicts.values()), reason


def findings_table(contrasts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One row for each finding, set and quantity, with the numbers at the largest beam."""
    measured: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in (row for frame in contrasts for row in records(frame)):
        measured.setdefault((row["test_set"], row["quantity"]), []).append(row)
    rows = []
    for name, finding in FINDINGS.items():
        for test_set in dict.fromkeys(test_set for test_set, _ in measured) or [""]:
            own = {each: measured.get((test_set, each), []) for each in finding.quantities}
            verdict, reason = judge(finding, own)
            judged = {"finding": name, "test_set": test_set, "verdict": verdict, "reason": reason}
            for quantity, found in own.items():
                numbers = max(found, key=lambda row: row["beam"], default={"quantity": quantity})
                rows.append(judged | numbers)
    return table(rows, f"finding verdict {COLUMNS} reason", FAULTS)


def overall(verdicts: Iterable[str]) -> str:
    """One verdict for several sets: theirs if those that were run agree, and otherwise unclear."""
    found = set(verdicts) - {NOT_RUN}
    return UNCLEAR if len(found) > 1 else next(iter(found), NOT_RUN)


def verdicts(contrasts: list[Path]) -> pd.DataFrame:
    return findings_table(map(read_table, contrasts))
