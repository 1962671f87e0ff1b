"""Table 3."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lexmap.analysis.tables import Tables, by, records
from lexmap.study.config.study import Study
from lexmap.study.report.caveats import caveats
from lexmap.study.report.display import Cell, Display, across_beams, beam_headings, cells, mean
from lexmap.study.report.names import digits_for, plural, sweep_title, system_name


def _milliseconds(row: Mapping[str, Any]) -> Cell:
    digits = digits_for([1000 * row["seconds_per_sentence"]], 3)
    return mean(row, "seconds_per_sentence", digits, 1000)


def speed_display(speed: pd.DataFrame) -> Display:
    groups, machines = [], {}
    for name, of_set in by(speed, "test_set"):
        rows = [
            cells(system_name(system)) + across_beams(of_system, _milliseconds)
            for system, of_system in by(of_set, "system")
        ]
        groups.append((sweep_title(name, of_set), rows))
        first = records(of_set)[0]
        threads = plural(first["threads"], "thread")
        machines[name] = f"{first['hardware']} ({first['device']}, {threads})"
    notes = ["Mean wall-clock time at batch size 1, warm and without loading."]
    if len(set(machines.values())) == 1:
        notes.append(f"Timed on {next(iter(machines.values()))}.")
    else:
        notes += [f"The set {name} was timed on {machine}." for name, machine in machines.items()]
    title = "Decoding time in milliseconds per sentence"
    return Display(title, ["System", *beam_headings(speed)], groups, [*notes, *caveats(speed)])


def section(study: Study, tables: Tables) -> dict[str, Any]:
    return {"speed": speed_display(tables["speed"])}
