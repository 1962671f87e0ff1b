"""The paper's findings in words, with this study's numbers and verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lexmap.analysis.findings import FINDINGS, NOT_RUN, overall
from lexmap.analysis.tables import records
from lexmap.report import paper
from lexmap.report.display import Cell, Display, Row, cells
from lexmap.report.names import NO_VALUE, interval, number

HEADER = ("Set", "Verdict", "Beam", "GBS", "LexMAP", "LexMAP − GBS")


@dataclass(frozen=True)
class Wording:
    claim: str
    quantity: str
    digits: int = 2
    signed: bool = True
    unit: str = ""


_GAIN = "BLEU after reranking, minus top-1 BLEU"
WORDING = {
    "degradation": Wording(
        "LexMAP is less affected by MAP degradation than GBS",
        "Top-1 BLEU at the largest beam, minus that at the smallest",
    ),
    "position": Wording(
        "GBS's candidates diverge only near the end; LexMAP's do so throughout",
        "Mean position of two candidates' first difference, from 0 (start) to 1 (end)",
        signed=False,
    ),
    "mass": Wording(
        "LexMAP's beam accumulates more probability than GBS's",
        "Summed probability of the beam, as the mean over sentences",
        digits=3,
        signed=False,
    ),
    "reranking_comet_qe": Wording("Reranking by reference-free COMET helps LexMAP more", _GAIN),
    "reranking_consensus": Wording("Reranking by chrF consensus helps LexMAP more", _GAIN),
    "reranking_transformer": Wording("Reranking by the Transformer helps LexMAP more", _GAIN),
    "scaling": Wording(
        "LexMAP's time grows more slowly with the beam",
        "Time at the largest beam, over that at the smallest",
        digits=1,
        signed=False,
        unit="×",
    ),
}


@dataclass(frozen=True)
class Judged:
    """`reasons` has each set's verdict and its reason."""

    claim: str
    verdict: str
    conditions: list[str]
    reasons: list[dict[str, Any]]
    table: Display


def _row(found: Mapping[str, Any], wording: Wording) -> Row:
    start = cells(found["test_set"] or NO_VALUE, found["verdict"])
    if found["verdict"] == NOT_RUN:
        return start + cells(*[NO_VALUE] * 4)
    numbers = []
    for column in ("gbs", "lexmap", "difference"):
        signed = wording.signed or column == "difference"
        unit = "" if column == "difference" else wording.unit
        bounds = interval(found[f"{column}_low"], found[f"{column}_high"], wording.digits, signed)
        numbers.append(Cell(number(found[column], wording.digits, signed) + unit, (bounds,)))
    return start + cells(int(found["beam"])) + numbers


def judged(findings: pd.DataFrame) -> dict[str, Judged]:
    result = {}
    for name, wording in WORDING.items():
        found = records(findings[findings["finding"] == name])
        rows = [_row(each, wording) for each in found]
        if name in paper.FINDINGS:
            rows.append(cells("The paper", "its claim", "", *paper.FINDINGS[name], ""))
        result[name] = Judged(
            wording.claim,
            overall(each["verdict"] for each in found),
            [condition.claim for condition in FINDINGS[name].conditions],
            found,
            Display(wording.quantity, HEADER, [("", rows)], text_columns=2),
        )
    return result


def findings_display(findings: pd.DataFrame, intervals: str) -> Display:
    each = judged(findings).values()
    notes = [
        "Rows called The paper give the paper's figures, from other data and models.",
        "In order, the numbers are: "
        + "; ".join(dict.fromkeys(one.table.title for one in each))
        + ".",
        intervals,
    ]
    groups = [(one.claim, one.table.groups[0][1]) for one in each]
    return Display("The paper's findings on this study", HEADER, groups, notes, text_columns=2)
