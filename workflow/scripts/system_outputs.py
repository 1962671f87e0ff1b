"""Outputs as plain text, what they missed, and examples."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import write_table
from lexmap.records import read_run
from lexmap.study.analyses.examples.table import (
    example_table,
    failure_table,
    missed_table,
    write_texts,
)

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

runs = [read_run(path) for path in snakemake.input.lists]
write_texts(snakemake.output.texts, runs)
write_table(snakemake.output.missed, missed_table(runs))
write_table(snakemake.output.failures, failure_table(runs))
write_table(snakemake.output.examples, example_table(runs, snakemake.params.examples))
