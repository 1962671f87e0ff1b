"""Whether the paper's findings hold on this study's numbers.

A finding is a few questions, each whether some quantity lies on one side of 0. The answer is yes if
the quantity's whole interval does, and no if the interval rules out any effect that would matter.
A finding holds if every answer is yes, and does not hold if any is no.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from lexmap.analysis.settings import FEWEST_FOR_A_TEST
from lexmap.analysis.tables import read_table, records, table
from lexmap.study.config.analysis import PAPER
from lexmap.study.contrasts import COLUMNS, FAULTS
from lexmap.study.report.names import system_name

HOLDS, FAILS, UNCLEAR, NOT_RUN = "holds", "does not hold", "unclear", "not run"
# An effect may lie in a few sentences, and a bootstrap knows nothing of those that a sample lacks.
# So many would hold one, 19 times in 20, if 1.5% of all sentences had it: about half a BLEU point.
FEWEST_FOR_A_NO = 200

_ANSWERS = {HOLDS: "Yes.", FAILS: "No.", UNCLEAR: "Cannot tell.", NOT_RUN: "Not run."}


@dataclass(frozen=True)
class Question:
    """Whether `column` of a quantity's contrasts lies on one `side` of 0.

    An effect below `matters` counts as none. In `text`, `{gbs}` and `{lexmap}` are the systems.
    """

    text: str
    quantity: str
    column: str
    side: Literal["above", "below"]
    matters: float = 0.0

    def verdict(self, row: Mapping[str, Any]) -> str:
        sign = 1 if self.side == "above" else -1
        value, *ends = (sign * row[self.column + part] for part in ("", "_low", "_high"))
        if math.isnan(value):
            return NOT_RUN
        if row["sentences"] < FEWEST_FOR_A_TEST or math.isnan(ends[0]):
            return UNCLEAR
        # An interval covers the choice of sentences. Seeds that disagree make it wider.
        spread = row.get(f"{self.column}_std", math.nan)
        ends += [] if math.isnan(spread) else [value - spread, value + spread]
        if max(ends) >= self.matters:
            return HOLDS if min(ends) > 0 else UNCLEAR
        sure = row["sentences"] >= FEWEST_FOR_A_NO or max(ends) < -self.matters
        return FAILS if sure else UNCLEAR

    def answer(self, verdict: str) -> str:
        small = verdict == FAILS and self.matters
        return f"No, or by less than {self.matters:g}." if small else _ANSWERS[verdict]


@dataclass(frozen=True)
class Finding:
    """`needs` says what a study must have for the questions to be asked.

    `beside` are quantities that are shown and decide nothing. With `controlled`, the finding is
    judged for every comparison, and not only for the paper's.
    """

    needs: str
    questions: tuple[Question, ...]
    beside: tuple[str, ...] = ()
    controlled: bool = False

    @property
    def quantities(self) -> list[str]:
        return list(dict.fromkeys([*(each.quantity for each in self.questions), *self.beside]))


def _reranking(reranker: str, needs: str) -> Finding:
    gain = f"gain_{reranker}"
    questions = (
        Question("Does reranking raise {lexmap}'s BLEU?", gain, "lexmap", "above", 0.2),
        Question("Does {lexmap} gain more than {gbs}?", gain, "difference", "above", 0.2),
    )
    return Finding(needs, questions)


_BLEU, _LENGTH, _NATS = 0.5, 0.02, 0.1

FINDINGS = {
    "degradation": Finding(
        "a sweep over two beam sizes or more",
        (
            Question(
                "Does {gbs}'s BLEU fall as the beam grows?", "bleu_change", "gbs", "below", _BLEU
            ),
            Question("Does {lexmap} fare better?", "bleu_change", "difference", "above", _BLEU),
        ),
        beside=("chrf_change", "length_change"),
        controlled=True,
    ),
    "position": Finding(
        "a sweep whose beams hold two candidates or more",
        (
            Question(
                "Do {gbs}'s candidates first differ later than by chance?",
                *("first_lateness", "gbs", "above", _LENGTH),
            ),
            Question("Do all their edits lie later?", "edit_lateness", "gbs", "above", _LENGTH),
            Question("Are {lexmap}'s earlier?", "edit_lateness", "difference", "below", _LENGTH),
            Question("Are they spread more evenly?", "unevenness", "difference", "below", _LENGTH),
        ),
        beside=("position",),
        controlled=True,
    ),
    "mass": Finding(
        "a sweep",
        (
            Question(
                "Does {lexmap} hold more at every beam size?",
                *("log_mass", "difference", "above", _NATS),
            ),
        ),
        beside=("mass",),
        controlled=True,
    ),
    "reranking_comet_qe": _reranking("comet_qe", "a sweep and the metric comet_qe"),
    "reranking_consensus": _reranking("consensus", "a sweep"),
    "reranking_transformer": _reranking("transformer", "a sweep"),
    "scaling": Finding(
        "a sweep over two beam sizes or more",
        (Question("Does {lexmap}'s time grow less?", "time_growth", "difference", "below"),),
    ),
}


def _all(verdicts: Iterable[str]) -> str:
    found = set(verdicts) or {NOT_RUN}
    return next(verdict for verdict in (FAILS, NOT_RUN, UNCLEAR, HOLDS) if verdict in found)


def judge(
    finding: Finding, contrasts: Mapping[str, Sequence[Mapping[str, Any]]]
) -> tuple[str, str]:
    """The verdict on one set, and its reason. A yes needs every row of its quantity to agree."""
    verdicts = {q.text: _all(map(q.verdict, contrasts[q.quantity])) for q in finding.questions}
    rows = [row for question in finding.questions for row in contrasts[question.quantity]]
    if set(verdicts.values()) == {NOT_RUN}:
        both = ", with both systems" * bool(rows and not rows[0]["lexmap_system"])
        return NOT_RUN, f"This needs {finding.needs}{both}."
    if rows[0]["sentences"] < FEWEST_FOR_A_TEST:
        return _all(verdicts.values()), f"A verdict needs {FEWEST_FOR_A_TEST} sentences or more."
    names = {role: system_name(rows[0][f"{role}_system"] or role) for role in ("gbs", "lexmap")}
    answers = (f"{q.text.format(**names)} {q.answer(verdicts[q.text])}" for q in finding.questions)
    return _all(verdicts.values()), " ".join(answers)


def findings_table(contrasts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """A row for each finding, comparison, set and quantity, with the largest beam's numbers."""
    measured: dict[tuple[str, str], dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for row in (row for frame in contrasts for row in records(frame)):
        measured[row["comparison"], row["test_set"]][row["quantity"]].append(row)
    rows = []
    for name, finding in FINDINGS.items():
        places = [place for place in measured if finding.controlled or place[0] == PAPER]
        for comparison, test_set in places or [(PAPER, "")]:
            own = measured.get((comparison, test_set), defaultdict(list))
            verdict, reason = judge(finding, own)
            judged = {"finding": name, "verdict": verdict, "reason": reason}
            judged |= {"comparison": comparison, "test_set": test_set}
            for quantity in finding.quantities:
                numbers: Any = max(own[quantity], key=lambda row: row["beam"], default={})
                rows.append(judged | {"quantity": quantity} | numbers)
    return table(rows, f"finding verdict {COLUMNS} reason", FAULTS)


def overall(verdicts: Iterable[str]) -> str:
    """One verdict for several sets: theirs if those that were run agree, and otherwise unclear."""
    found = set(verdicts) - {NOT_RUN}
    return UNCLEAR if len(found) > 1 else next(iter(found), NOT_RUN)


def verdicts(contrasts: list[Path]) -> pd.DataFrame:
    return findings_table(map(read_table, contrasts))
