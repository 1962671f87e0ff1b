"""Score each system's best outputs."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import write_table
from lexmap.metrics.neural.scores import read_scores
from lexmap.records import read_run
from lexmap.study.analyses.scores.table import main_table, measure, seed_table, signature_table

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

neural = [read_scores(path) for path in snakemake.input.scores]
measurements = measure(map(read_run, snakemake.input.lists), neural)
write_table(snakemake.output.table, main_table(measurements))
write_table(snakemake.output.seeds, seed_table(measurements))
write_table(snakemake.output.signatures, signature_table(measurements))
