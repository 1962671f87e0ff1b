"""The paper's findings in words, with this study's numbers and verdicts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lexmap.analysis.settings import FEWEST_FOR_A_TEST
from lexmap.analysis.tables import Tables, by, records
from lexmap.study.analyses.findings.table import FEWEST_FOR_A_NO, FINDINGS, overall
from lexmap.study.config.analysis import PAPER
from lexmap.study.config.study import Study
from lexmap.study.report import paper
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import Cell, Display, Row, cells, spread
from lexmap.study.report.names import (
    NO_VALUE,
    digits_for,
    interval,
    intervals_note,
    number,
    sweep_title,
    system_name,
)

_HEADER = ("Beam", "GBS", "LexMAP", "LexMAP − GBS")

CLAIMS = {
    "degradation": "LexMAP is less affected by MAP degradation than GBS",
    "position": "GBS's candidates diverge near the end, and LexMAP's more evenly",
    "mass": "LexMAP's beam accumulates more probability than GBS's",
    "reranking_comet_qe": "Reranking by reference-free COMET helps LexMAP more",
    "reranking_consensus": "Reranking by chrF consensus helps LexMAP more",
    "reranking_transformer": "Reranking by the Transformer helps LexMAP more",
    "scaling": "LexMAP's time grows more slowly with the beam",
}


@dataclass(frozen=True)
class _Quantity:
    meaning: str
    digits: int = 2
    signed: bool = False
    unit: str = ""


_GAIN = _Quantity("BLEU after reranking, minus top-1 BLEU", signed=True)
_QUANTITIES = {
    "bleu_change": _Quantity("Top-1 BLEU at the largest beam, minus at the smallest", signed=True),
    "chrf_change": _Quantity("The same for chrF", signed=True),
    "length_change": _Quantity("The same for the length, over the references'", 3, True),
    "position": _Quantity("Mean position of the first difference, from 0 (start) to 1 (end)", 3),
    "first_lateness": _Quantity("The first difference: how much later than by chance", 3, True),
    "edit_lateness": _Quantity("All edits: how much later than by chance", 3, True),
    "unevenness": _Quantity("The share of edits that lie in another third than by chance", 3),
    "log_mass": _Quantity("Logarithm of the beam's probability, as the mean over sentences"),
    "mass": _Quantity("Summed probability of the beam, as the mean over sentences", digits=3),
    "gain_comet_qe": _GAIN,
    "gain_consensus": _GAIN,
    "gain_transformer": _GAIN,
    "time_growth": _Quantity("Time at the largest beam, over time at the smallest", 1, unit="×"),
}


@dataclass(frozen=True)
class Judged:
    """A finding's verdict in the paper's comparison, and all verdicts, reasons and numbers."""

    claim: str
    verdict: str
    sets: dict[str, tuple[str, str]]
    table: Display


def _place(found: Mapping[str, Any]) -> str:
    name = found["comparison"]
    return str(found["test_set"] if name == PAPER else f"{found['test_set']}, {name}")


def _row(found: Mapping[str, Any], quantity: _Quantity) -> Row:
    digits = quantity.digits
    if found["quantity"] == "mass":
        digits = digits_for([found["gbs"], found["lexmap"]], 2, fewest=digits)
    row = cells(_place(found) or NO_VALUE)
    row += cells(NO_VALUE if math.isnan(found["beam"]) else int(found["beam"]))
    for column in ("gbs", "lexmap", "difference"):
        signed = quantity.signed or column == "difference"
        unit = "" if column == "difference" or math.isnan(found[column]) else quantity.unit
        bounds = interval(found[f"{column}_low"], found[f"{column}_high"], digits, signed)
        row.append(
            Cell(
                number(found[column], digits, signed) + unit + spread(found, column, digits),
                (bounds,),
            )
        )
    return row


def judged(findings: pd.DataFrame) -> dict[str, Judged]:
    result = {}
    for name, found in by(findings, "finding"):
        groups = []
        for quantity, measured in by(found, "quantity"):
            rows = [_row(each, _QUANTITIES[quantity]) for each in records(measured)]
            if quantity in paper.QUANTITIES:
                rows.append(cells(paper.ROW, *paper.QUANTITIES[quantity], ""))
            groups.append((_QUANTITIES[quantity].meaning, rows))
        sets = {_place(row): (row["verdict"], row["reason"]) for row in records(found)}
        table = Display("", ["Set", *_HEADER], groups, caveats(found))
        verdict = overall(found["verdict"][found["comparison"] == PAPER])
        result[name] = Judged(CLAIMS[name], verdict, sets, table)
    return result


def controls_display(study: Study, findings: pd.DataFrame) -> Display:
    """Each comparison's verdicts."""
    names = [name for name, finding in FINDINGS.items() if finding.controlled]
    rows = []
    for comparison, found in by(findings, "comparison"):
        systems = [*map(system_name, study.comparisons[comparison]), NO_VALUE][:2]
        verdicts = (overall(found["verdict"][found["finding"] == name]) for name in names)
        rows.append(cells(comparison, *systems, *verdicts))
    header = ["Comparison", "As GBS", "As LexMAP", *map(str.capitalize, names)]
    title = "With other systems in the two places"
    return Display(title, header, [("", rows)], text_columns=len(header))


def findings_display(findings: pd.DataFrame, intervals: str) -> Display:
    """All findings in one table. Intervals stay on their row's line, so that it fits a page."""
    groups: list[tuple[str, Sequence[Row]]] = []
    for finding in judged(findings).values():
        groups.append((f"{finding.claim}: {finding.verdict}", []))
        for meaning, rows in finding.table.groups:
            joined = [cells(*(" ".join([c.text, *c.details]) for c in row)) for row in rows]
            groups.append((meaning, joined))
    notes = [f"Rows called {paper.ROW} give the paper's figures, from other data.", intervals]
    notes += caveats(findings)
    return Display("The paper's findings on this study", ["Set", *_HEADER], groups, notes)


def section(study: Study, tables: Tables) -> dict[str, Any]:
    note = intervals_note(study.bootstrap.confidence)
    swept = list(dict.fromkeys(filter(None, tables["findings"]["test_set"])))
    sets = dict(by(tables["mass"], "test_set")) if swept else {}
    controlled = swept and study.sweep.comparisons
    return {
        "findings": findings_display(tables["findings"], note),
        "judged": judged(tables["findings"]) if swept else {},
        "swept": [sweep_title(name, sets[name]) for name in swept],
        "intervals": " ".join([note, *caveats(tables["findings"])]),
        "controls": controls_display(study, tables["findings"]) if controlled else None,
        "fewest": FEWEST_FOR_A_TEST,
        "fewest_for_a_no": FEWEST_FOR_A_NO,
    }
