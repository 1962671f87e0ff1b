"""The exact answers as tables, and in a sentence for each set."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.study.config.study import Study
from lexmap.study.report.display import Cell, Display, Row, cells, estimated, mean
from lexmap.study.report.names import (
    NO_VALUE,
    digits_for,
    intervals_note,
    number,
    percent,
    plural,
    system_name,
)

Record = Mapping[str, Any]

_NONE_ANSWERED = "No sentence could be answered; exact/ has the reasons."


def _counted(row: Record) -> str:
    left_out = f", {row['left_out']} left out" if row["left_out"] else ""
    return f"{plural(row['sentences'], 'sentence')}{left_out}"


def _by_set(frame: pd.DataFrame, row: Callable[[Record], Row]) -> list[tuple[str, list[Row]]]:
    groups, several = [], frame["system"].nunique() > 1
    for name, of_set in by(frame, "test_set"):
        for system, rows in by(of_set, "system"):
            title = f"{system_name(system)} on {name}" if several else name
            groups.append((f"{title} ({_counted(records(rows)[0])})", [*map(row, records(rows))]))
    return groups


def _ends(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows of the smallest beam and of the largest, which may be one."""
    found = records(rows.sort_values("beam"))
    return found[:1] + found[1:][-1:]


def _at_ends(rows: pd.DataFrame, said: Callable[[Record], str]) -> str:
    return " and ".join(f"{said(row)} at beam {row['beam']}" for row in _ends(rows))


def _share_digits(shares: pd.Series) -> int:
    return digits_for(100 * shares, 2, fewest=1)


def mass_display(shares: pd.DataFrame, intervals: str) -> Display:
    digits = _share_digits(shares["share"])

    def row(each: Record) -> Row:
        shares_held = (estimated(each, column, digits, 100) for column in ("share", "exact_share"))
        return [Cell(str(each["beam"])), *shares_held]

    header = ["Beam", "By LexMAP's score (%)", "By Eq. 1 (%)"]
    title = "Share of the probability of all outputs that meet the terms, held by LexMAP's beam"
    notes = ["Each is the mean of the sentences' shares.", intervals]
    return Display(title, header, _by_set(shares, row), notes)


def mass_sentence(rows: pd.DataFrame) -> str:
    first, digits = records(rows)[0], _share_digits(rows["exact_share"])
    if not first["sentences"]:
        return _NONE_ANSWERED
    mass = percent(first["constraint_mass"], _share_digits(rows["constraint_mass"]))
    shares_held = _at_ends(rows, lambda row: percent(row["exact_share"], digits))
    return (
        f"On average the DAT gives {mass} of its probability to outputs that meet the terms. "
        f"Of that, LexMAP's hypotheses hold {shares_held}."
    )


def rescoring_display(rescoring: pd.DataFrame, intervals: str) -> Display:
    def row(each: Record) -> Row:
        missed = (estimated(each, column, 1, 100) for column in ("top1_missed", "missed"))
        others = [mean(each, "top1_gap", 3), mean(each, "top1_changes", 1, 100)]
        return [Cell(str(each["beam"])), *missed, *others]

    header = ["Beam", "Of top-1 (%)", "Of the list (%)", "Top-1 gap (nats)", "New top-1 (%)"]
    notes = ["New top-1 counts the sentences on which Eq. 1 ranks another hypothesis first."]
    title = "Probability under Eq. 1 that LexMAP's own score misses"
    return Display(title, header, _by_set(rescoring, row), [*notes, intervals])


def rescoring_sentence(rows: pd.DataFrame) -> str:
    last = _ends(rows)[-1]
    if not last["sentences"]:
        return _NONE_ANSWERED
    return (
        "Of its top hypothesis's probability, LexMAP's own score misses "
        f"{_at_ends(rows, lambda row: percent(row['top1_missed']))}. At beam {last['beam']}, exact "
        f"rescoring puts another hypothesis first in {percent(last['top1_changes'])} of sentences."
    )


def errors_display(errors: pd.DataFrame, intervals: str) -> Display:
    groups = []
    for name, of_set in by(errors, "test_set"):
        for system, of_system in by(of_set, "system"):
            rows = [
                [
                    Cell(f"Beam {row['beam']}"),
                    estimated(row, "missed", 1, 100),
                    *(mean(row, "missed_at_most", 1, 100), mean(row, "gap", 2)),
                    estimated(row, "length", 2),
                    mean(row, "bleu", 2),
                ]
                for row in records(of_system)
            ]
            first = records(of_system)[0]
            exact = cells(f"Exact, {percent(first['proved'], 0)} proved", *[NO_VALUE] * 3)
            exact += [estimated(first, "optimum_length", 2), mean(first, "optimum_bleu", 2)]
            groups.append((f"{system_name(system)} on {name} ({_counted(first)})", [*rows, exact]))
    notes = [
        "Missed counts the sentences on which a more probable output is known. At most adds all on "
        "which exact search ran out of budget; there the exact row has the best output found. "
        "Length is over that of the references.",
        intervals,
    ]
    header = ["Search", "Missed (%)", "At most (%)", "Mean gap (nats)", "Length", "BLEU"]
    return Display("Search errors, when beams rank by probability alone", header, groups, notes)


def errors_sentence(rows: pd.DataFrame) -> str:
    return " ".join(_errors_of(*each) for each in by(rows, "system"))


def _errors_of(system: str, rows: pd.DataFrame) -> str:
    def missed(row: Record) -> str:
        low, high = percent(row["missed"], 0), percent(row["missed_at_most"], 0)
        return low if low == high else f"{low} to {high}"

    first, name = _ends(rows)[0], system_name(system)
    if not first["sentences"]:
        return f"{name}: {_NONE_ANSWERED}"
    verdict = "not clearly shorter than"
    if first["optimum_length_high"] < 1:
        verdict = "shorter than"
    return (
        f"The share of sentences on which {name} misses the most probable output is "
        f"{_at_ends(rows, missed)}; the optimum is proved on {percent(first['proved'], 0)}. "
        f"The most probable outputs found are {verdict} the references, at "
        f"{percent(first['optimum_length'], 0)} of their length, and score "
        f"{number(first['optimum_bleu'], 1)} BLEU, against {number(first['bleu'], 1)} at beam "
        f"{first['beam']}."
    )


def section(study: Study, tables: Tables) -> dict[str, Any]:
    parts = {
        "exact_mass": (mass_display, mass_sentence),
        "rescoring": (rescoring_display, rescoring_sentence),
        "search_errors": (errors_display, errors_sentence),
    }
    shown: dict[str, Any] = {"said": {}}
    for name in study.plans["exact"].shown:
        display, sentence = parts[name]
        shown[name] = display(tables[name], intervals_note(study.bootstrap.confidence))
        shown["said"][name] = [
            (f"{test_set}, {system_name(system)}", sentence(rows))
            for test_set, of_set in by(tables[name], "test_set")
            for system, rows in by(of_set, "system")
        ]
    return shown
