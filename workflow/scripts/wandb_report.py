"""Build the W&B Report."""

from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.outline import build_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

study = snakemake.params.study
with exit_on_error():
    where = build_report(Tracking.parse(study["settings"]), study["directory"])
if where:
    print(f"The W&B Report is at {where}")
