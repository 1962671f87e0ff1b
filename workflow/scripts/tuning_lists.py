"""Decode a validation set at each length exponent that a system tries."""

import os
from itertools import chain
from typing import TYPE_CHECKING

from lexmap.errors import exit_on_error
from lexmap.io.files import write_jsonl
from lexmap.records import read_examples
from lexmap.study.config.systems import StudySystem
from lexmap.study.systems import open_runner
from lexmap.study.tuning import candidate_rows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

os.environ["RAYON_NUM_THREADS"] = str(snakemake.threads)  # fastchrf would take every core.
resources, files = snakemake.resources, dict(snakemake.input.items())
with exit_on_error(), open_runner(files, resources.device, int(resources.comet_batch_size)) as run:
    examples, batch_size = read_examples(files["examples"]), int(resources.batch_size)
    rows = (
        candidate_rows(system.length_exponent, run.candidates(system, examples, batch_size))
        for system in map(StudySystem.parse, snakemake.params.searches)
    )
    write_jsonl(snakemake.output[0], chain.from_iterable(rows))
