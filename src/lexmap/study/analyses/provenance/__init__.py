"""The checksum of each input, and the code that trained each model."""

from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.registry import FAMILIES
from lexmap.study.analyses.base import Analysis, Plan, Step
from lexmap.study.calls import CODE, Arguments, Wildcards

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan:
    paths = study.paths

    def arguments(_: Wildcards) -> Arguments:
        files = [paths.local(file) for _, file in study.files()]
        for pair, data in study.pairs.items():
            files += [str(paths.model(pair, name, study.seeds[0])) for name in data.pretrained]
        trained = study.trained_and_used
        return {
            "files": list(map(Path, dict.fromkeys(files))),
            "trained": [
                (t, paths.model(*t), paths.training_data(t.pair, t.model)) for t in trained
            ],
            CODE: [FAMILIES.targets[study.models[each.model].family] for each in trained],
        }

    tables = {name: paths.table(name) for name in ("inputs", "trained_by")}
    step = Step("provenance", f"{__name__}.table:provenance_tables", arguments, tables)
    return Plan([step], ["inputs", *(["trained_by"] if study.trained_and_used else [])])


ANALYSIS = Analysis("What made these results", plan)
