"""Decoding time against beam size."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.study.analyses.speed.table import read_timing, speed_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

timings = map(read_timing, snakemake.input.times, snakemake.input.machines)
table, contrasts = speed_tables(timings, Bootstrap.parse(snakemake.params.bootstrap))
write_table(snakemake.output.table, table)
write_table(snakemake.output.contrasts, contrasts)
