"""Build the W&B Report."""

import sys
from typing import TYPE_CHECKING

from lexmap.config.tracking import Tracking
from lexmap.errors import LexmapError
from lexmap.tracking.outline import build_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

study = snakemake.params.study
try:
    where = build_report(Tracking.parse(study["settings"]), study["directory"])
except LexmapError as error:
    sys.exit(str(error))
if where:
    print(f"The W&B Report is at {where}")
