"""Join each system's quality to its time per sentence."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import read_table, write_table
from lexmap.study.analyses.tradeoff.table import tradeoff_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

tables = {name: read_table(path) for name, path in snakemake.input.items()}
write_table(snakemake.output.table, tradeoff_table(**tables, models=snakemake.params.models))
