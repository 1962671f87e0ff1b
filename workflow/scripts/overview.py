"""The test sets, what the filters dropped, the models and their training curves."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import write_table
from lexmap.study.analyses.overview.table import (
    filter_table,
    model_table,
    set_table,
    training_table,
)

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

names, files = snakemake.params.names, snakemake.input
sets = dict(zip(names["sets"], files.sets, strict=True))
filters = dict(zip(names["pairs"], files.filters, strict=True))
cards = [f"{folder}/model.json" for folder in files.models]
write_table(snakemake.output.sets, set_table(sets))
write_table(snakemake.output.filters, filter_table(filters))
write_table(snakemake.output.models, model_table(names["models"], cards))
write_table(snakemake.output.training, training_table(names["models"], files.logs))
