"""Confidence intervals and paired bootstrap tests."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.metrics.neural.scores import read_scores
from lexmap.records import read_run
from lexmap.study.analyses.scores.table import measure, significance_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

neural = [read_scores(path) for path in snakemake.input.scores]
measurements = measure(map(read_run, snakemake.input.lists), neural)
intervals, tests = significance_tables(measurements, Bootstrap.parse(snakemake.params.bootstrap))
write_table(snakemake.output.intervals, intervals)
write_table(snakemake.output.tests, tests)
