"""Translations with their terms marked."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from lexmap.analysis.tables import by, records
from lexmap.metrics.coverage import appears, spans
from lexmap.study.report.names import system_name


@dataclass(frozen=True)
class Marked:
    """A text in pieces, each with whether it is part of a term, and the terms that it lacks."""

    label: str
    pieces: list[tuple[str, bool]]
    missed: list[str]


def mark(label: str, text: str, terms: Iterable[str]) -> Marked:
    """Marks follow the rule of coverage, so the page agrees with the table."""
    wanted = list(dict.fromkeys(terms))
    inside = {i for term in wanted for start, end in spans(term, text) for i in range(start, end)}
    pieces = [
        ("".join(text[i] for i in indices), marked)
        for marked, indices in groupby(range(len(text)), inside.__contains__)
    ]
    return Marked(label, pieces, [term for term in wanted if not appears(term, text)])


@dataclass(frozen=True)
class Shown:
    """One sentence. `terms` are (source, target), where the source may be None."""

    line: int
    terms: list[tuple[str | None, str]]
    source: Marked
    reference: Marked
    outputs: list[Marked]


def _terms(row: Mapping[str, Any]) -> list[tuple[str | None, str]]:
    return [(source, target) for source, target in json.loads(row["terms_json"])]


def _sentence(rows: list[dict[str, Any]]) -> Shown:
    first, terms = rows[0], _terms(rows[0])
    targets = [target for _, target in terms]
    return Shown(
        first["line"],
        terms,
        mark("Source", first["source"], (source for source, _ in terms if source)),
        mark("Reference", first["reference"], targets),
        [mark(system_name(row["system"]), row["text"], targets) for row in rows],
    )


def shown_examples(examples: pd.DataFrame) -> dict[str, list[Shown]]:
    return {
        name: [_sentence(records(rows)) for _, rows in by(of_set, "line")]
        for name, of_set in by(examples, "test_set")
    }


def shown_graphs(graphs: pd.DataFrame) -> dict[str, tuple[str, Marked]]:
    """For each set, the source of its drawn graph and LexMAP's output."""
    return {
        row["test_set"]: (row["source"], mark("LexMAP", row["text"], (t for _, t in _terms(row))))
        for row in records(graphs)
    }
