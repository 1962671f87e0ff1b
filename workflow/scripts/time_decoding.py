"""Time each system of the sweep at each beam size, on one thread."""

from typing import TYPE_CHECKING

import torch

from lexmap.io.files import write_json, write_jsonl
from lexmap.models.loading import load_model
from lexmap.records import read_examples
from lexmap.search.settings import System
from lexmap.study.timing import machine, time_systems

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

torch.set_num_threads(1)
job, device = snakemake.params.job, snakemake.resources.device
models = {kind: load_model(snakemake.input[kind], device) for kind in ("ar", "dat")}
systems = {name: System.parse(system) for name, system in job["systems"].items()}
examples = read_examples(snakemake.input.examples)
rows = time_systems(models, systems, job["beams"], examples, job["sentences"])
write_jsonl(snakemake.output.times, ({"test_set": snakemake.wildcards.set} | row for row in rows))
write_json(snakemake.output.machine, machine(models["ar"].network.device))
