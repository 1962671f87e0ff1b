"""Where each pair of candidates first differs."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.records import read_run
from lexmap.study.analyses.divergence.table import divergence_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
runs = map(read_run, snakemake.input.lists)
table, contrasts = divergence_tables(runs, settings["bins"], Bootstrap.parse(settings["bootstrap"]))
write_table(snakemake.output.table, table)
write_table(snakemake.output.contrasts, contrasts)
