"""Whether each of the paper's findings holds on this study's numbers."""

from typing import TYPE_CHECKING

from lexmap.study.analyses.base import Analysis, Plan, Step

if TYPE_CHECKING:
    from lexmap.study.config.study import Study

_RESTS_ON = ("sweep", "divergence", "mass", "speed")


def plan(study: "Study") -> Plan:
    contrasts = [study.paths.table(f"{name}_contrasts") for name in _RESTS_ON if study.swept]
    table = {"table": study.paths.table("findings")}
    step = Step("findings", f"{__name__}.table:verdicts", {"contrasts": contrasts}, table)
    return Plan([step], shown=["findings"])


ANALYSIS = Analysis("Do the paper's findings hold here?", plan)
