"""An analysis: the outputs' length over the references', against beam size."""

from typing import TYPE_CHECKING, Literal

from lexmap.settings import Settings
from lexmap.study.analyses.base import Analysis, Curve, Drawing, Plan, Step

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


class Keys(Settings):
    length_unit: Literal["words", "characters"] = "words"


def plan(study: "Study") -> Plan | None:
    if not study.swept:
        return None
    unit = study.keys_of(Keys).length_unit
    arguments = {"lists": study.paths.sweep(), "unit": unit, "bootstrap": study.bootstrap}
    outputs = {"table": study.paths.table("lengths")}
    return Plan(
        steps=[Step("lengths", f"{__name__}.table:length_table", arguments, outputs)],
        shown=["lengths"],
        figures=[
            Drawing("lengths", "Length against beam size", f"{__name__}.figure:length_figure")
        ],
        curves=[Curve("lengths", ["length_ratio"])],
    )


ANALYSIS = Analysis("Length of the outputs", plan, needs="a beam sweep", keys=Keys)
