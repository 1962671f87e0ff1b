"""Outputs as plain text, the terms and sentences that were missed, and examples."""

from typing import TYPE_CHECKING

from lexmap.settings import Count, Settings
from lexmap.study.analyses.base import Analysis, Plan, Step

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


class Keys(Settings):
    examples: Count = 6


def plan(study: "Study") -> Plan:
    paths = study.paths
    arguments = {"lists": paths.nbest(study.test_sets), "count": study.keys_of(Keys).examples}
    tables = {name: paths.table(name) for name in ("missed_terms", "failures", "examples")}
    outputs = {"texts": paths / "outputs", **tables}
    return Plan([Step("system_outputs", f"{__name__}.table:all_outputs", arguments, outputs)])


ANALYSIS = Analysis("Example translations", plan, keys=Keys)
