"""Judge the paper's findings on this study's numbers."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import read_table, write_table
from lexmap.study.analyses.findings.table import findings_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

write_table(snakemake.output.table, findings_table(map(read_table, snakemake.input.contrasts)))
