"""Train one Transformer with fairseq."""

import argparse
import json
import os
from pathlib import Path

from lexmap.fairseq.train import train
from lexmap.study.logs import logged_for
from lexmap.study.tracking.session import tracker_of
from lexmap.training.job import Job
from lexmap.training.launch import noting_faults, refuse_futile_attempt, slurm_end_time

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--recipe", type=json.loads)
parser.add_argument("--how", type=json.loads)
parser.add_argument("--bpe", nargs=2)
for count in ("processes", "attempt"):
    parser.add_argument(f"--{count}", type=int)
for path in ("environment", "corpus", "valid", "checkpoints", "model", "log", "wandb"):
    parser.add_argument(f"--{path}")
options = vars(parser.parse_args())
how, (source, target), wandb = (options.pop(key) for key in ("how", "bpe", "wandb"))
processes, attempt = options.pop("processes"), options.pop("attempt")
environment = Path(Path(options.pop("environment")).read_text().strip())
job = Job.parse(options | {"compute": how["compute"], "source_bpe": source, "target_bpe": target})

os.environ.update(slurm_end_time())
with logged_for(job.model):
    refuse_futile_attempt(job.checkpoints, attempt)
    with noting_faults(job.checkpoints):
        train(
            job,
            environment,
            tracker_of(job, how, wandb),
            processes,
        )
