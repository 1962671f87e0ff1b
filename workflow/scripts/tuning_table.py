"""Every value that tuning tried, with its scores."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import write_table
from lexmap.study.analyses.tuning.table import tuning_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

write_table(snakemake.output[0], tuning_table(snakemake.input))
