"""The probability that a beam holds, and its log-probabilities per token."""

from typing import TYPE_CHECKING

from lexmap.analysis.mass import mass_tables
from lexmap.analysis.tables import write_table
from lexmap.config.analysis import Bootstrap
from lexmap.records import read_run

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

runs = map(read_run, snakemake.input.lists)
table, contrasts = mass_tables(runs, Bootstrap.parse(snakemake.params.bootstrap))
write_table(snakemake.output.table, table)
write_table(snakemake.output.contrasts, contrasts)
