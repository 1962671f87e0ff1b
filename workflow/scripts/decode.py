"""Decode one set with one system."""

import os
from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.records import Run, RunKey, even_sample, read_examples, read_run, write_run
from lexmap.study.config.systems import StudySystem
from lexmap.study.systems import open_runner
from lexmap.study.tuning import tuned

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)  # fastchrf would take every core.
job, resources, files = snakemake.params.job, snakemake.resources, dict(snakemake.input.items())
with exit_on_error(), open_runner(files, resources.device, int(resources.comet_batch_size)) as run:
    examples = even_sample(read_examples(files["examples"]), job["sentences"])
    ordered = [nbest for path in files.get("ordered", []) for nbest in read_run(path).lists]
    system = tuned(StudySystem.parse(job["system"]), *files["choice"])
    lists = run.decode(system, examples, int(resources.batch_size), ordered)
    write_run(snakemake.output[0], Run(RunKey(**job["key"]), lists))
