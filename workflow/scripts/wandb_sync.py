"""Upload the offline runs."""

from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.sync import sync_runs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

study = snakemake.params.study
with exit_on_error():
    names = sync_runs(Tracking.parse(study["settings"]), study["directory"])
print(f"Uploaded {', '.join(names)}." if names else "No offline run is waiting.")
