"""Translations with their terms marked."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.metrics.coverage import Form, Term, appears, places, written
from lexmap.study.config.study import Study
from lexmap.study.report.display import Display, cells
from lexmap.study.report.names import system_name

_MOST_ROWS = 50
_REASONS = {
    "unwritable": "the model cannot write it",
    "error": "the sentence failed",
    "absent": "it is not in the output",
    "forbidden": "it is forbidden, and in the output",
}


@dataclass(frozen=True)
class Marked:
    """A text in pieces, each with whether it is part of a term, and the terms that it lacks.

    `forbidden` are the banned terms that it has, and `error` says why there is no text.
    """

    label: str
    pieces: list[tuple[str, bool]]
    missed: list[str]
    forbidden: list[str]
    error: str


def mark(
    label: str, text: str, terms: Iterable[Term], banned: Iterable[Term] = (), error: str = ""
) -> Marked:
    """Marks follow the rule of coverage, so the page agrees with the table."""
    wanted = list(dict.fromkeys(terms))
    inside = {i for term in wanted for start, end in places(term, text) for i in range(start, end)}
    pieces = [
        ("".join(text[i] for i in indices), marked)
        for marked, indices in groupby(range(len(text)), inside.__contains__)
    ]
    missed = [written(term) for term in wanted if not appears(term, text)]
    forbidden = [written(term) for term in banned if appears(term, text)]
    return Marked(label, pieces, missed, forbidden, error)


@dataclass(frozen=True)
class Shown:
    """One sentence. `terms` are (source, target), where the source may be None."""

    line: int
    terms: list[tuple[str | None, str]]
    banned: list[str]
    source: Marked
    reference: Marked
    other_references: list[Marked]
    outputs: list[Marked]


def _term(stored: str | list[dict[str, Any]]) -> Term:
    return stored if isinstance(stored, str) else tuple(Form(**form) for form in stored)


def listed_terms(row: Mapping[str, Any]) -> list[tuple[str | None, Term]]:
    return [(source, _term(target)) for source, target in json.loads(row["terms_json"])]


def _sentence(rows: list[dict[str, Any]]) -> Shown:
    first, terms = rows[0], listed_terms(rows[0])
    targets = [target for _, target in terms]
    banned = list(map(_term, json.loads(first["banned_json"])))
    others = json.loads(first["other_references_json"])
    return Shown(
        first["line"],
        [(source, written(target)) for source, target in terms],
        list(map(written, banned)),
        mark("Source", first["source"], (source for source, _ in terms if source)),
        mark("Reference", first["reference"], targets),
        [mark(f"Reference {i}", text, targets) for i, text in enumerate(others, 2)],
        [
            mark(system_name(row["system"]), row["text"], targets, banned, row["error"])
            for row in rows
        ],
    )


def shown_examples(examples: pd.DataFrame) -> dict[str, list[Shown]]:
    return {
        name: [_sentence(records(rows)) for _, rows in by(of_set, "line")]
        for name, of_set in by(examples, "test_set")
    }


def _problems(title: str, found: pd.DataFrame, column: str, file: str) -> Display | None:
    if found.empty:
        return None
    rows = [
        cells(
            *(row["test_set"], system_name(row["system"]), row["seed"], row["line"], row[column]),
            _REASONS.get(row["reason"], row["reason"]),
        )
        for row in records(found.head(_MOST_ROWS))
    ]
    header = ["Set", "System", "Seed", "Line", column.title(), "Why"]
    note = f"{len(found):,} in all. See tables/{file}.csv."
    return Display(title, header, [("", rows)], [note], text_columns=len(header))


def missed_display(missed: pd.DataFrame, constrained: Collection[str]) -> Display | None:
    found = missed[missed["system"].isin(constrained)]
    title = "Terms missed, and bans broken, by systems that were given them"
    return _problems(title, found, "term", "missed_terms")


def failures_display(failures: pd.DataFrame) -> Display | None:
    return _problems("Sentences that failed, and count as empty", failures, "source", "failures")


def section(study: Study, tables: Tables) -> dict[str, Any]:
    constrained = [name for name, system in study.all_systems.items() if system.terms]
    return {
        "examples": shown_examples(tables["examples"]),
        "missed": missed_display(tables["missed_terms"], constrained),
        "failures": failures_display(tables["failures"]),
    }
