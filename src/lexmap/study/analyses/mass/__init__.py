"""Figure 4: the probability that a beam holds, and its log-probabilities per token."""

from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.study.analyses.base import Analysis, Curve, Drawing, Plan, Step
from lexmap.study.calls import Arguments, Wildcards
from lexmap.study.paths import EACH_SEED

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan | None:
    if not study.swept:
        return None
    paths = study.paths

    def rescoring(w: Wildcards) -> Arguments:
        beams = sorted(study.sweep.beams)
        return {
            "lists": [paths.searched("sweep", w.set, w.system, beam, w.seed) for beam in beams],
            "system": study.own_systems[w.system],
            **paths.resources([w.system], w.set, w.seed),
        }

    def rescored(name: str, system: str, beam: int, seed: int) -> Path | None:
        """A prepared line is several segments, and has no one lattice."""
        own = study.own_systems[system]
        whole = own.verbatim and own.term_fit != "natural"
        if not whole or "lattice" not in study.families[own.model].abilities:
            return None
        return paths.seeded(f"summed/{name}/{system}.jsonl", paths.seed_of(own.models, name, seed))

    runs = paths.sweep_runs(controls=True)
    lists = [(paths.swept(*run), rescored(*run)) for run in runs]
    arguments = {"lists": lists, "bootstrap": study.bootstrap, "comparisons": study.comparisons}
    tables = {"table": paths.table("mass")}
    tables |= {key: paths.table(f"mass_{key}") for key in ("contrasts", "lengths")}
    tables["length_contrasts"] = paths.table("mass_lengths_contrasts")
    summed = {"logprobs": paths.seeded("summed/{set}/{system}.jsonl", EACH_SEED)}
    return Plan(
        steps=[
            Step(
                "sum_paths", f"{__name__}.rescored:exact_scores", rescoring, summed, runs_model=True
            ),
            Step("mass", f"{__name__}.table:mass_tables", arguments, tables),
        ],
        shown=["mass", "mass_lengths"],
        figures=[
            Drawing(name, label, f"{__name__}.figure:{name}_figure", table="mass")
            for name, label in [
                ("mass", "Probability held by the beam"),
                ("log_mass", "Its logarithm, by beam size and by length"),
            ]
        ],
        curves=[Curve("mass", ["mass", "log_mass", "top1_per_token", "rest_per_token"])],
    )


ANALYSIS = Analysis("Probability held by the beam", plan, needs="a beam sweep")
