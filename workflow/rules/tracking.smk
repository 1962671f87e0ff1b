# Logging to wandb. Training logs its own curves; all else is logged here, from files.

LOG_DATA, LOG_RESULTS = SHOWN.wandb_data(), SHOWN.wandb_results()
SYNC, WANDB_REPORT = SHOWN.wandb_sync(), SHOWN.wandb_report()


rule wandb_data:
    """Log the config, what the filters dropped, and the test sets."""
    input:
        LOG_DATA.inputs,
    output:
        state=PATHS / "wandb/data.json",
    log:
        log_of(PATHS / "wandb/data.json"),
    localrule: True
    params:
        call=LOG_DATA.params,
    script:
        "../scripts/call.py"


rule wandb_results:
    """Log scores, tables, translations, figures and artifacts, and any curve that is missing."""
    input:
        LOG_RESULTS.inputs,
    output:
        state=PATHS / "wandb/results.json",
    log:
        log_of(PATHS / "wandb/results.json"),
    localrule: True
    params:
        call=LOG_RESULTS.params,
    script:
        "../scripts/call.py"


rule wandb_sync:
    """Upload the offline runs. It has no inputs, so it never starts any other job."""
    log:
        log_of(PATHS / "wandb/sync"),
    localrule: True
    params:
        call=SYNC.params,
    script:
        "../scripts/call.py"


rule wandb_report:
    """Build the W&B Report: its spec offline, the report itself online."""
    input:
        WANDB_REPORT.inputs,
    log:
        log_of(PATHS / "wandb/report"),
    localrule: True
    params:
        call=WANDB_REPORT.params,
    script:
        "../scripts/call.py"
