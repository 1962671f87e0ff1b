"""One sentence's graph for each set, as tables."""

from typing import TYPE_CHECKING

from lexmap.analysis.tables import write_table
from lexmap.io.files import read_json
from lexmap.study.analyses.graph.table import graph_tables

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

graphs = dict(zip(snakemake.params.sets, map(read_json, snakemake.input.graphs), strict=True))
sentences, words, links = graph_tables(graphs)
write_table(snakemake.output.sentences, sentences)
write_table(snakemake.output.words, words)
write_table(snakemake.output.links, links)
