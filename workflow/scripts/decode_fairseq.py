"""Decode one set with one system, by fairseq's own search."""

from pathlib import Path
from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.fairseq.decode import decode_examples
from lexmap.models.folder import Model
from lexmap.records import Run, RunKey, read_examples, write_run
from lexmap.search.settings import System

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job, resources = snakemake.params.job, snakemake.resources
with exit_on_error():
    lists = decode_examples(
        Model.load(snakemake.input.model),
        read_examples(snakemake.input.examples),
        System.parse(job["system"]),
        Path(Path(snakemake.input.environment).read_text().strip()),
        int(resources.batch_size),
        resources.device,
    )
    write_run(snakemake.output[0], Run(RunKey(**job["key"]), lists))
