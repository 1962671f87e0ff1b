"""Figure 4: the probability that a beam holds, and its log-probabilities per token."""

from typing import TYPE_CHECKING

from lexmap.study.analyses.base import Analysis, Curve, Drawing, Plan, Step

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan | None:
    if not study.swept:
        return None
    arguments = {"lists": study.paths.sweep(), "bootstrap": study.bootstrap}
    tables = {"table": study.paths.table("mass"), "contrasts": study.paths.table("mass_contrasts")}
    return Plan(
        steps=[Step("mass", f"{__name__}.table:mass_tables", arguments, tables)],
        shown=["mass"],
        figures=[
            Drawing(
                "mass",
                "Probability held by the beam",
                f"{__name__}.figure:mass_figure",
                table="mass",
            )
        ],
        curves=[Curve("mass", ["mass", "top1_per_token", "rest_per_token"])],
    )


ANALYSIS = Analysis("Probability held by the beam", plan, needs="a beam sweep")
