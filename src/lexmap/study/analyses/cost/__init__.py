"""The time and memory of the heavy jobs, from Snakemake's benchmark files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from lexmap.search.base import Beam
from lexmap.settings import Count, Name, Positive, Settings
from lexmap.study.analyses.base import Analysis, Curve, Drawing, Plan, Step
from lexmap.study.calls import Arguments, Wildcards
from lexmap.study.paths import EACH_SEED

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
