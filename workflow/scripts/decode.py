"""Decode one set with one system."""

from typing import TYPE_CHECKING

from lexmap.config.decoding import System
from lexmap.errors import exit_on_error
from lexmap.models.loading import load_model
from lexmap.records import Run, RunKey, even_sample, read_examples, read_run, write_run
from lexmap.translate.study import decode_examples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job, resources = snakemake.params.job, snakemake.resources
with exit_on_error():
    model = load_model(snakemake.input.model, resources.device)
    examples = even_sample(read_examples(snakemake.input.examples), job["sentences"])
    ordered = [n for path in snakemake.input.get("ordered", []) for n in read_run(path).lists]
    system = System.parse(job["system"])
    lists = decode_examples(model, examples, system, int(resources.batch_size), ordered)
    write_run(snakemake.output[0], Run(RunKey(**job["key"]), lists))
