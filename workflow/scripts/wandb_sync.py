"""Upload the offline runs."""

import sys
from typing import TYPE_CHECKING

from lexmap.config.tracking import Tracking
from lexmap.errors import LexmapError
from lexmap.tracking.sync import sync_runs

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

study = snakemake.params.study
try:
    names = sync_runs(Tracking.parse(study["settings"]), study["directory"])
except LexmapError as error:
    sys.exit(str(error))
print(f"Uploaded {', '.join(names)}." if names else "No offline run is waiting.")
