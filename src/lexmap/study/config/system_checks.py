"""Whether a study has what one of its own systems needs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def check_system(study: "Study", name: str) -> None:
    system, key = study.systems[name], f"systems.{name}"
    if system.model == "distilled" and not study.models.distilled:
        raise ValueError(f"{key}.model: models.distilled is not given")
    if system.uses_comet and not study.metrics.comet:
        raise ValueError(f"{key}.mbr.metric: comet needs metrics.comet")
    if system.tune:
        for each in system.tune.set:
            if fault := _fault_of_set(study, name, each):
                raise ValueError(f"{key}.tune.set: {fault}")
        tuned = [study.pair_of(each) for each in system.tune.set]
        for pair in [study.pair_of(each) for each in study.sets if name in study.systems_for(each)]:
            if tuned.count(pair) != 1:
                raise ValueError(f"{key}.tune.set: name exactly one validation set of {pair}")


def _fault_of_set(study: "Study", system: str, name: str) -> str | None:
    if name in study.test_sets:
        return f"{name} is a test set; choose on one of the validation_sets"
    if name not in study.validation_sets:
        return f"there is no validation set {name}"
    for test in study.test_sets:
        if study.sets[test].corpus == study.sets[name].corpus:
            return f"{name} has the corpus of the test set {test}"
    if study.systems[system].terms and not study.sets[name].terms:
        return f"the system uses terms, and {name} has none"
    if system not in study.systems_for(name):
        return f"the pair of {name} lacks a model of this system"
    return None
