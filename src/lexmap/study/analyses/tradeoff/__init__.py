"""Each system's time per sentence, and its quality beside that."""

from typing import TYPE_CHECKING

from lexmap.study.analyses.base import Analysis, Drawing, Plan, Step
from lexmap.study.analyses.speed import timed, timing_step
from lexmap.study.calls import Arguments, Wildcards
from lexmap.study.config.systems import PAPER_SYSTEMS

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan | None:
    if not (asked := study.system_times):
        return None
    paths = study.paths

    def timing(w: Wildcards) -> Arguments:
        systems = [(name, system.beam) for name, system in study.runnable_on(w.set).items()]
        return timed(study, w, systems) | {"sentences": asked.sentences}

    step, files = timing_step(study, "time_systems", "timing/systems", study.timed_sets, timing)
    times, arguments = paths.table("system_times"), {"timings": files, "bootstrap": study.bootstrap}
    steps = [
        step,
        Step("system_times", f"{__name__}.table:times_table", arguments, {"table": times}),
    ]
    if not (tested := [name for name in study.timed_sets if name in study.test_sets]):
        return Plan(steps, shown=["system_times"])

    def unlike_gbs(name: str) -> tuple[bool, bool]:
        system = study.own_systems[name]
        return "step" not in study.families[system.model].abilities, not system.terms

    joined = {
        "baselines": sorted(
            study.own_systems, key=lambda n: (n not in PAPER_SYSTEMS, unlike_gbs(n))
        ),
        "tables": [times, paths.table("main_intervals"), paths.table("main_significance")],
        "families": {n: study.family_name(s.model) for n, s in study.own_systems.items()},
    }
    table, figure = {"table": paths.table("tradeoff")}, f"{__name__}.figure:tradeoff_figure"
    return Plan(
        steps=[*steps, Step("tradeoff", f"{__name__}.table:joined_table", joined, table)],
        shown=["tradeoff"],
        figures=[
            Drawing(f"tradeoff_{n}", f"Quality against time, {n}", figure, [n], "tradeoff")
            for n in tested
        ],
    )


ANALYSIS = Analysis("Quality against time", plan, needs="system_times in the config")
