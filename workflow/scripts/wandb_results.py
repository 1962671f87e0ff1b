"""Log a finished study."""

from typing import TYPE_CHECKING

from lexmap.io.files import write_json
from lexmap.study.tracking.stages import Results, StudyLog

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

study = StudyLog.parse(snakemake.params.study)
models, files = snakemake.params.models, snakemake.input
for (name, config), log in zip(models.items(), files.logs, strict=True):
    study.curve(name, config, log)
results = Results(
    models=dict(zip(models, files.models, strict=True)),
    lists=files.lists,
    sweep=files.sweep,
    tables=files.tables,
    figures=files.figures,
    page=files.page,
)
write_json(snakemake.output.state, study.results(results).receipt())
