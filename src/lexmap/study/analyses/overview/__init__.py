"""What went into a study: its sets, what the filters dropped, and how training went."""

from typing import TYPE_CHECKING

from lexmap.study.analyses.base import Analysis, Drawing, Plan, Step

if TYPE_CHECKING:
    from lexmap.study.config.study import Study


def plan(study: "Study") -> Plan:
    paths, trained = study.paths, study.trained_and_used
    arguments = {
        "summaries": {name: paths / f"sets/{name}.json" for name in study.sets},
        "counts": {pair: paths / f"data/{pair}/filter.json" for pair in study.corpus_pairs},
        "trained": [each._asdict() for each in trained],
        "folders": [paths.model(*each) for each in trained],
        "logs": [paths.training_log(*each) for each in trained],
    }
    tables = {name: paths.table(name) for name in ("sets", "filters", "models", "training")}
    figure = Drawing("training", "Training curves", f"{__name__}.figure:training_figure")
    step = Step("overview", f"{__name__}.table:all_tables", arguments, tables)
    return Plan([step], figures=[figure] if trained else [])


ANALYSIS = Analysis("Data and training", plan)
