"""Table 3: decoding time against beam size."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexmap.study.analyses.base import Analysis, Curve, Drawing, Plan, Step
from lexmap.study.calls import Arguments, Wildcards
from lexmap.study.paths import EACH_SEED

if TYPE_CHECKING:
    from lexmap.study.config.study import Study

_WARM_UP = 3


def plan(study: "Study") -> Plan | None:
    if not study.swept:
        return None
    paths = study.paths

    def timing(w: Wildcards) -> Arguments:
        at = [(name, beam) for name in study.swept[w.set] for beam in sorted(study.sweep.beams)]
        return timed(study, w, at) | {"sentences": study.sweep.timed_sentences, "warm_up": _WARM_UP}

    step, files = timing_step(study, "time_decoding", "timing", study.swept, timing)
    arguments = {"timings": files, "bootstrap": study.bootstrap}
    tables = {"table": paths.table("speed"), "contrasts": paths.table("speed_contrasts")}
    return Plan(
        steps=[step, Step("speed", f"{__name__}.table:speed_tables", arguments, tables)],
        shown=["speed"],
        figures=[
            Drawing("speed", "Decoding time", f"{__name__}.figure:speed_figure", table="speed")
        ],
        curves=[Curve("speed", ["seconds_per_sentence"])],
    )


def timed(study: "Study", w: Wildcards, systems: list[tuple[str, int]]) -> dict[str, Any]:
    """The arguments of `time_set` for some systems, each at a beam size."""
    own, paths = study.own_systems, study.paths
    return {
        "test_set": w.set,
        "systems": [
            (name, own[name].model_copy(update={"beam": beam}), paths.trials(name, w.set, w.seed))
            for name, beam in systems
        ],
        "examples": paths.sources(w.set),
        **paths.resources([name for name, _ in systems], w.set, w.seed),
    }


def timing_step(
    study: "Study",
    rule: str,
    folder: str,
    sets: Iterable[str],
    arguments: Callable[[Wildcards], Arguments],
) -> tuple[Step, list[list[Path]]]:
    """A rule that times a set, and its two files for each of the `sets` and each seed."""

    def files(name: str, seed: int | str) -> list[Path]:
        return [study.paths.seeded(f"{folder}/{name}.{end}", seed) for end in ("jsonl", "json")]

    outputs = dict(zip(("times", "machine"), files("{set}", EACH_SEED), strict=True))
    step = Step(
        rule, "lexmap.study.timing:time_set", arguments, outputs, runs_model=True, alone=True
    )
    return step, [files(name, seed) for name in sets for seed in study.seeds]


ANALYSIS = Analysis("Decoding time", plan, needs="a beam sweep")
