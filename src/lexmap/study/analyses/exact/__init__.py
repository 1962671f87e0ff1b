"""Beyond the paper: exact answers about the decoding spaces."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lexmap.errors import LexmapError
from lexmap.settings import Name, Positive, Settings
from lexmap.study.analyses.base import Analysis, Curve, Drawing, Plan, Step
from lexmap.study.calls import Arguments, Wildcards
from lexmap.study.config.analysis import Beams
from lexmap.study.paths import EACH_SEED

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


class ExactMass(Settings):
    """LexMAP's beam against the probability of all that meets the terms, and against Eq. 1."""

    sentences: Positive = 100
    beams: Beams = [1, 5, 10, 30, 70]


class SearchErrors(Settings):
    """Beams against exact search, which may score `budget` prefixes for each sentence."""

    sentences: Positive = 50
    beams: Beams = [1, 5, 10, 30]
    budget: Positive = 20_000
    systems: Annotated[list[Name], Field(min_length=1)] | None = None


class Keys(Settings):
    # These run the models again, so they are left out unless a config names them.
    exact_mass: ExactMass | None = None
    search_errors: SearchErrors | None = None


def _systems(study: "Study", keys: Keys, set_name: str) -> tuple[list[str], list[str]]:
    """Those whose mass, and those whose search errors, are measured on a set."""
    able, usual = study.listing_on(set_name), study.first_of_each_model(set_name)
    mass = [name for name in usual if keys.exact_mass and able[name].search == "lexmap"]
    wanted = (keys.search_errors.systems or usual) if keys.search_errors else []
    trees = [
        n for n, s in able.items() if {"step", "lattice"} & {*study.families[s.model].abilities}
    ]
    return mass, [name for name in trees if name in wanted]


def plan(study: "Study") -> Plan | None:
    paths, keys = study.paths, study.keys_of(Keys)
    sets = list(study.swept) or [name for name in study.test_sets if study.sets[name].terms]
    systems = {name: _systems(study, keys, name) for name in sets}
    mass, errors = ([name for name in sets if systems[name][i]] for i in (0, 1))
    where = "a test set that has terms or is swept, and on it"
    if keys.exact_mass and not mass:
        raise LexmapError(
            f"analysis.exact_mass: this needs {where} a system whose search is lexmap"
        )
    for name in (keys.search_errors and keys.search_errors.systems) or []:
        if not any(name in searched for _, searched in systems.values()):
            raise LexmapError(f"analysis.search_errors.systems: {name} is no beam search here")
    if keys.search_errors and not errors:
        raise LexmapError(f"analysis.search_errors: this needs {where} a system with a beam")

    def asked(w: Wildcards) -> Arguments:
        own, first = study.own_systems, study.seeds[0]
        every = dict.fromkeys(name for names in systems[w.set] for name in names)
        same = [name for name in every if paths.seed_of(own[name].models, w.set, w.seed) != w.seed]
        for_mass, for_errors = ([n for n in names if n not in same] for names in systems[w.set])
        firsts = {k: paths.seeded(f"exact/{w.set}.{k}.jsonl", first) for k in answers if same}
        return {
            "key": (w.set, study.pair_of(w.set)),
            "settings": keys,
            "for_mass": {name: own[name] for name in for_mass},
            "for_errors": {name: own[name] for name in for_errors},
            **paths.resources([*for_mass, *for_errors], w.set, w.seed),
            "examples": paths.sources(w.set),
            "pretrained": same,
            "firsts": firsts,
        }

    def tabulated(kind: str, sets: list[str], beams: list[int]) -> Arguments:
        files = [
            paths.seeded(f"exact/{n}.{kind}.jsonl", seed) for n in sets for seed in study.seeds
        ]
        return {"answers": files, "beams": beams, "bootstrap": study.bootstrap}

    # One job gives both, because loading PyTorch takes seconds.
    answers = {k: paths.seeded(f"exact/{{set}}.{k}.jsonl", EACH_SEED) for k in ("mass", "errors")}
    steps = [Step("exact_answers", f"{__name__}.search:answer", asked, answers, runs_model=True)]
    figures, curves = [], []
    if keys.exact_mass:
        arguments = tabulated("mass", mass, keys.exact_mass.beams)
        tables = {name: paths.table(name) for name in ("exact_mass", "rescoring")}
        steps.append(Step("exact_mass", f"{__name__}.mass:mass_tables", arguments, tables))
        figures.append(
            Drawing(
                "exact",
                "Share of the exact probability",
                f"{__name__}.figure:exact_figure",
                table="exact_mass",
            )
        )
        curves += [
            Curve("exact_mass", ["share", "exact_share"]),
            Curve("rescoring", ["top1_missed"]),
        ]
    if keys.search_errors:
        arguments = {"sets": {name: paths.examples(name) for name in errors}}
        arguments |= tabulated("errors", errors, keys.search_errors.beams)
        tables = {"table": paths.table("search_errors")}
        steps.append(Step("search_errors", f"{__name__}.errors:error_table", arguments, tables))
        figures.append(
            Drawing(
                "errors", "Search errors", f"{__name__}.figure:errors_figure", table="search_errors"
            )
        )
        curves.append(Curve("search_errors", ["missed", "length"]))
    return Plan(steps, [curve.table for curve in curves], figures, curves) if figures else None


ANALYSIS = Analysis(
    "Exact answers", plan, "analysis.exact_mass or analysis.search_errors in the config", Keys
)
