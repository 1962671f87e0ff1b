"""The inputs, and the code that trained."""

from typing import Any

from lexmap.analysis.tables import Tables, records
from lexmap.study.config.study import Study
from lexmap.study.report.display import Display, cells

_SAID = {"True": "yes", "False": "no"}


def section(study: Study, tables: Tables) -> dict[str, Any]:
    files = [cells(row["file"], row["sha256"]) for row in records(tables["inputs"])]
    models = [
        cells(row["pair"], row["model"], row["seed"], row["code"])
        + cells(*(_SAID.get(str(row[key]), "not known") for key in ("same_code", "same_data")))
        for row in records(tables["trained_by"])
    ]
    header = ["Pair", "Model", "Seed", "Trained by", "Today's trainer", "Today's data"]
    notes = [
        "A change of code trains nothing again, whether in the trainer or in the stages that "
        "prepare its data. The last two columns say whether there has been one."
    ]
    return {
        "inputs": Display("The study's input files", ["File", "SHA-256"], [("", files)], []),
        "trained_by": Display("The code that trained each model", header, [("", models)], notes),
    }
