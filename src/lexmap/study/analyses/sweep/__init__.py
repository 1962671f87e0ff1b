"""Figure 1: BLEU against beam size, for the top hypothesis and after reranking."""

from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.registry import FAMILIES, METRICS
from lexmap.study.analyses.base import Analysis, Curve, Drawing, Plan, Step
from lexmap.study.calls import CODE, Arguments, Wildcards
from lexmap.study.paths import EACH_SEED

if TYPE_CHECKING:
    from lexmap.study.config.study import Study

_TRANSFORMERS = ("ar", "huggingface")


def _judge(study: "Study", set_name: str) -> str | None:
    """The Transformer that reranks a set's lists: `ar`, or else the pair's first."""
    models = sorted(study.models_of(study.pair_of(set_name)), key=lambda name: name != "ar")
    return next((name for name in models if study.family_name(name) in _TRANSFORMERS), None)


def plan(study: "Study") -> Plan | None:
    if not study.swept:
        return None
    paths = study.paths
    judged = {name: judge for name in study.swept if (judge := _judge(study, name))}
    rerankers = [name for name in study.metrics.neural if getattr(METRICS[name], "reranks", False)]

    def rescoring(w: Wildcards) -> Arguments:
        own = study.own_systems[w.system].model == judged[w.set]
        lists = paths.searched("sweep", w.set, w.system, w.beam, w.seed)
        return paths.precision() | {
            CODE: [FAMILIES.targets[name] for name in _TRANSFORMERS],
            "lists": lists,
            "model": None if own else paths.model(study.pair_of(w.set), judged[w.set], w.seed),
        }

    def rescored(name: str, system: str, beam: int, seed: int) -> Path | None:
        if name not in judged:
            return None
        seed = paths.seed_of([study.own_systems[system].model, judged[name]], name, seed)
        return paths.seeded(f"rescored/{name}/{system}.beam{beam}.jsonl", seed)

    controls = [run for run in paths.sweep_runs(controls=True) if run[1] not in study.swept[run[0]]]
    arguments = {
        "lists": list(zip(paths.sweep(), starmap(rescored, paths.sweep_runs()), strict=True)),
        "quality": paths.scores(rerankers, study.swept),
        "controls": [paths.swept(*run) for run in controls],
        "bootstrap": study.bootstrap,
        "comparisons": study.comparisons,
    }
    logprobs = {"logprobs": paths.seeded("rescored/{set}/{system}.beam{beam}.jsonl", EACH_SEED)}
    tables = {"table": paths.table("sweep"), "contrasts": paths.table("sweep_contrasts")}
    tables["lengths"] = paths.table("sweep_lengths")
    return Plan(
        steps=[
            Step(
                "rescore", f"{__name__}.rescored:score_lists", rescoring, logprobs, runs_model=True
            ),
            Step("sweep_quality", f"{__name__}.table:sweep_tables", arguments, tables, heavy=True),
        ],
        shown=["sweep", "sweep_lengths"],
        figures=[
            Drawing(name, label, f"{__name__}.figure:{name}_figure", given, "sweep")
            for name, label, given in [
                ("reranking", "BLEU against beam size", sorted({run[1] for run in controls})),
                ("degradation", "BLEU, chrF and length against beam size", []),
            ]
        ],
        curves=[
            Curve("sweep", ["bleu", "chrf", "coverage"], where="selection == 'top1'"),
            Curve("sweep", ["bleu"], name="bleu_{selection}", where="selection != 'top1'"),
            Curve("sweep_lengths", ["length_ratio", "repeats"]),
        ],
    )


ANALYSIS = Analysis("Quality against beam size", plan, needs="a beam sweep")
