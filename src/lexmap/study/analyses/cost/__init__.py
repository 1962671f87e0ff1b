"""The time and memory of the heavy jobs, from Snakemake's benchmark files."""

from typing import TYPE_CHECKING

from lexmap.study.analyses.base import Analysis, Plan, Step
from lexmap.study.calls import Arguments, Wildcards

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan:
    table = study.paths.table("cost")

    def arguments(_: Wildcards) -> Arguments:
        # A benchmark file is no input, since asking for a lost one would train a model again.
        others = [path for each in study.plans.values() for path in each.tables if path != table]
        return {"folder": str(study.paths / "benchmarks"), "after": others}

    return Plan(
        [Step("cost", f"{__name__}.table:cost_table", arguments, {"table": table})], ["cost"]
    )


ANALYSIS = Analysis("Time and memory", plan)
