"""BLEU against beam size, for the top hypothesis and after reranking."""

from typing import TYPE_CHECKING

from lexmap.analysis.settings import Bootstrap
from lexmap.analysis.tables import write_table
from lexmap.metrics.neural.scores import read_scores
from lexmap.study.analyses.sweep.table import Sweep

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

quality = [read_scores(path) for path in snakemake.input.quality]
sweep = Sweep(Bootstrap.parse(snakemake.params.bootstrap), quality)
sweep.add_files(snakemake.input.lists, snakemake.input.rescored)
write_table(snakemake.output.table, sweep.table())
write_table(snakemake.output.contrasts, sweep.contrasts())
