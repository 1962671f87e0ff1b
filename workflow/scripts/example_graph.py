"""Save one sentence's graph."""

from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.io.files import write_json
from lexmap.models.folder import Model
from lexmap.records import read_examples
from lexmap.search.settings import System
from lexmap.study.analyses.graph.example import example_graph

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

model, examples = Model.load(snakemake.input.model), read_examples(snakemake.input.examples)
with exit_on_error():
    graph = example_graph(model, examples, System.parse(snakemake.params.system))
write_json(snakemake.output[0], graph)
