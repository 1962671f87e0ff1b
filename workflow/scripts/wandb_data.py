"""Log the config, what the filters dropped, and the test sets."""

from typing import TYPE_CHECKING

from lexmap.io.files import write_json
from lexmap.study.tracking.stages import StudyLog

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

names, files = snakemake.params.names, snakemake.input
state = StudyLog.parse(snakemake.params.study).data(
    filters=dict(zip(names["pairs"], files.filters, strict=True)),
    sets=dict(zip(names["sets"], files.sets, strict=True)),
)
write_json(snakemake.output.state, state.receipt())
