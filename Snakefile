"""One study, from raw text to the report. The keys of a config are in config/README.md."""

import sys

from lexmap.config.study import Study
from lexmap.errors import LexmapError

# Snakemake merges --configfile into this one, which would leak the demo into other studies.
if not workflow.overwrite_configfiles:

    configfile: "config/config.yaml"


try:
    STUDY = Study.parse(config)
    STUDY.check_local_files()
except LexmapError as error:
    sys.exit(str(error))


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/decode.smk"
