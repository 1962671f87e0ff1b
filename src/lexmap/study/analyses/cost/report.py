"""The cost of each rule."""

from typing import Any

from lexmap.analysis.tables import Tables, by
from lexmap.study.config.study import Study
from lexmap.study.report.display import Display, cells
from lexmap.study.report.names import number


def section(study: Study, tables: Tables) -> dict[str, Any]:
    rows = [
        cells(
            rule, len(jobs), *(number(v, 1) for v in (jobs["seconds"].sum(), jobs["seconds"].max()))
        )
        + cells(number(jobs["cpu_seconds"].sum(), 1), number(jobs["megabytes"].max(), 0))
        for rule, jobs in by(tables["cost"], "rule")
    ]
    header = ["Rule", "Jobs", "Seconds", "Longest", "CPU seconds", "Peak memory (MB)"]
    notes = [
        "Each job counts as it last ran in this folder, so a resumed training shows only its last "
        "part. Memory is resident and leaves out a GPU's. Snakemake samples it and the CPU time, "
        "so both can be too low. Every job is in tables/cost.csv."
    ]
    return {"cost": Display("Time and memory of the heavy rules", header, [("", rows)], notes)}
