"""The probability that a beam holds, and its log-probabilities per token."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.records import read_run
from lexmap.study.analyses.mass.table import mass_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

runs = map(read_run, snakemake.input.lists)
table, contrasts = mass_tables(runs, Bootstrap.parse(snakemake.params.bootstrap))
write_table(snakemake.output.table, table)
write_table(snakemake.output.contrasts, contrasts)
