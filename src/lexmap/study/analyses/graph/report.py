"""The sentence beside each graph."""

from typing import Any

from lexmap.analysis.tables import Tables, records
from lexmap.study.analyses.examples.report import listed_terms, mark
from lexmap.study.config.study import Study


def section(study: Study, tables: Tables) -> dict[str, Any]:
    graphs = {
        row["test_set"]: (row["source"], mark("", row["text"], (t for _, t in listed_terms(row))))
        for row in records(tables["graphs"])
    }
    return {"graphs": graphs}
