# One study, from raw text to the report. The keys of a config are in config/README.md.

import sys

from lexmap.io.config import read_config
from lexmap.study.config.study import Study
from lexmap.errors import LexmapError

# Snakemake merges --configfile into this one, which would leak the demo into other studies.
if not workflow.overwrite_configfiles:

    configfile: "config/config.yaml"


try:
    for path in workflow.overwrite_configfiles:
        read_config(path)  # Snakemake's own reader lets a repeated key pass.
    STUDY = Study.parse(config)
    STUDY.check_local_files()
except LexmapError as error:
    sys.exit(str(error))


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/distill.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/pretrained.smk"
include: "workflow/rules/decode.smk"
include: "workflow/rules/fairseq.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/quality.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/tracking.smk"


rule all:
    default_target: True
    input:
        study_outputs(),
        student_folders(),
        tracking_outputs(),
    localrule: True


rule models:
    """Stop after training."""
    input:
        training_logs(),
        student_folders(),
        [model_folder(pair, kind) for pair, kind in PRETRAINED],
    localrule: True


onsuccess:
    if Path(table_file("main")).exists():
        from lexmap.study.report.console import summary

        print(
            f"\n{STUDY.description or STUDY.study}\n\n{summary(Path(table_file('main')), STUDY.synthetic)}\n"
        )
        print(f"Report: {OUT}/report/index.html\nTables, figures and models: {OUT}/")
