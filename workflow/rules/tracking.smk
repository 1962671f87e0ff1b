# Logging to wandb. Training logs its own curves; all else is logged here, from files.

from lexmap.study.report.provenance import shown_config

WANDB = f"{OUT}/wandb"
TRACKED_MODELS = {
    name: each | getattr(STUDY.models, each["model"]).plain()
    for name, each in zip(SHOWN_NAMES, SHOWN_MODELS)
}
TRACKED_STUDY = {
    "settings": STUDY.wandb.plain(),
    "config": shown_config(STUDY),
    "synthetic": STUDY.synthetic,
    "root": OUT,
    "directory": WANDB,
}


def tracking_outputs():
    """Each says how logging a stage went. They exist even if wandb failed."""
    return [f"{WANDB}/data.json", f"{WANDB}/results.json"] if STUDY.wandb.enabled else []


rule wandb_data:
    """Log the config, what the filters dropped, and the test sets."""
    input:
        filters=[f"{OUT}/data/{pair}/filter.json" for pair in STUDY.corpus_pairs],
        sets=[f"{OUT}/sets/{name}.json" for name in STUDY.sets],
    output:
        state=f"{WANDB}/data.json",
    localrule: True
    params:
        study=TRACKED_STUDY,
        names={"pairs": STUDY.corpus_pairs, "sets": list(STUDY.sets)},
    script:
        "../scripts/wandb_data.py"


rule wandb_results:
    """Log scores, tables, translations, figures and artifacts, and any curve that is missing."""
    input:
        models=[f"{OUT}/models/{name}" for name in TRACKED_MODELS],
        logs=[f"{OUT}/training/{name}.jsonl" for name in TRACKED_MODELS],
        lists=nbest_lists(STUDY.sets),
        sweep=sweep_lists(STUDY.sweep_sets),
        tables=table_files(),
        figures=[*figure_files("png"), *figure_files("pdf")],
        page=f"{OUT}/report/index.html",
    output:
        state=f"{WANDB}/results.json",
    localrule: True
    params:
        study=TRACKED_STUDY,
        models=TRACKED_MODELS,
    script:
        "../scripts/wandb_results.py"


rule wandb_sync:
    """Upload the offline runs. It has no inputs, so it never starts any other job."""
    localrule: True
    params:
        study=TRACKED_STUDY,
    script:
        "../scripts/wandb_sync.py"


rule wandb_report:
    """Build the W&B Report: its spec offline, the report itself online."""
    input:
        tracking_outputs(),
    localrule: True
    params:
        study=TRACKED_STUDY,
    script:
        "../scripts/wandb_report.py"
