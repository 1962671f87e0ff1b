"""Every value that a system tried on validation data, with its scores."""

from typing import TYPE_CHECKING

from lexmap.study.analyses.base import Analysis, Plan, Step

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan | None:
    trials = [
        study.paths.trials(name, set_name, seed)
        for name, system in study.own_systems.items()
        for set_name in (system.tune.set if system.tune else [])
        for seed in study.seeds
    ]
    table = {"table": study.paths.table("tuning")}
    step = Step(
        "tuning_table",
        f"{__name__}.table:tuning_table",
        {"trials": [*dict.fromkeys(trials)]},
        table,
    )
    return Plan([step], shown=["tuning"]) if trials else None


ANALYSIS = Analysis("Choices made on validation data", plan, needs="a system with tune")
