"""The table of Figure 4."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.study.config.study import Study
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import Cell, Display, cells, estimated, mean
from lexmap.study.report.names import digits_for, interval, intervals_note, sweep_title, system_name

_LENGTH_COLUMNS = {"length": "Source", "beam": "Beam", "sentences": "Sentences"}


def mass_display(mass: pd.DataFrame, intervals: str) -> Display:
    columns = {
        "top1_per_token": ("Top-1 per token", 3),
        "rest_per_token": ("Rest per token", 3),
        "top1_per_sentence": ("Top-1 total", 2),
        "rest_per_sentence": ("Rest total", 2),
    }
    groups = []
    for name, of_set in by(mass, "test_set"):
        n = digits_for(of_set["mass"], 2, fewest=3)
        rows = [
            [
                *cells(system_name(row["system"]), row["beam"]),
                Cell(f"{mean(row, 'mass', n).text} {interval(row['low'], row['high'], n)}"),
                estimated(row, "log_mass", 2),
                *(mean(row, column, digits) for column, (_, digits) in columns.items()),
            ]
            for row in records(of_set)
        ]
        groups.append((sweep_title(name, of_set), rows))
    notes = [
        "Mass is the beam's summed probability, and log mass the mean of each sentence's logarithm "
        "of it. The other columns are mean log-probabilities in nats, with the end token, of the "
        "top hypothesis and of all the others.",
        intervals,
        *caveats(mass),
    ]
    header = ["System", "Beam", "Mass", "Log mass", *(label for label, _ in columns.values())]
    return Display("Probability held by the beam", header, groups, notes)


def lengths_display(lengths: pd.DataFrame, intervals: str) -> Display:
    def row(found: Mapping[str, Any]) -> list[Cell]:
        named = cells(system_name(found["system"]), *(found[key] for key in _LENGTH_COLUMNS))
        return [*named, estimated(found, "log_mass", 2)]

    groups = [(name, list(map(row, records(rows)))) for name, rows in by(lengths, "test_set")]
    header = ["System", *_LENGTH_COLUMNS.values(), "Log mass"]
    return Display("Probability held by the beam, by length", header, groups, [intervals], 2)


def section(study: Study, tables: Tables) -> dict[str, Any]:
    swept = {study.own_systems[name].model for names in study.swept.values() for name in names}
    both = {"ar", "dat"} <= swept & {each.model for each in study.trained}
    pairs = [each.pair for each in study.trained if both and each.model == "ar"]
    recipes = [study.model_for(pair, "ar").training for pair in pairs]
    note = intervals_note(study.bootstrap.confidence)
    return {
        "mass": mass_display(tables["mass"], note),
        "mass_lengths": lengths_display(tables["mass_lengths"], note),
        "smoothing": max((getattr(each, "label_smoothing", 0) for each in recipes), default=0),
    }
