"""Distinct n-grams and self-BLEU of the saved lists."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.records import read_run
from lexmap.study.analyses.diversity.table import diversity_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

settings = snakemake.params.settings
given = settings["sentences"], Bootstrap.parse(settings["bootstrap"])
systems, _ = diversity_tables(map(read_run, snakemake.input.systems), *given)
sweep, contrasts = diversity_tables(map(read_run, snakemake.input.sweep), *given)
write_table(snakemake.output.systems, systems)
write_table(snakemake.output.sweep, sweep)
write_table(snakemake.output.contrasts, contrasts)
