"""Whether each of the paper's findings holds on this study's numbers."""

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

_RESTS_ON = ("sweep", "divergence", "mass", "speed")


def plan(study: "Study") -> Plan:
    contrasts = [study.paths.table(f"{name}_contrasts") for name in _RESTS_ON if study.swept]
    table = {"table": study.paths.table("findings")}
    step = Step("findings", f"{__name__}.table:verdicts", {"contrasts": contrasts}, table)
    return Plan([step], shown=["findings"])


ANALYSIS = Analysis("Do the paper's findings hold here?", plan)
