"""Train one model."""

import argparse
import json

from lexmap.study.logs import logged_for
from lexmap.study.tracking.session import tracker_of
from lexmap.training.job import Job
from lexmap.training.launch import noting_faults
from lexmap.training.loop import train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--recipe", type=json.loads)
parser.add_argument("--how", type=json.loads)
parser.add_argument("--bpe", nargs=2)
for path in ("corpus", "valid", "checkpoints", "model", "log", "wandb"):
    parser.add_argument(f"--{path}")
options = vars(parser.parse_args())
how, (source, target), wandb = (options.pop(key) for key in ("how", "bpe", "wandb"))
job = Job.parse(options | {"compute": how["compute"], "source_bpe": source, "target_bpe": target})

with logged_for(job.model), noting_faults(job.checkpoints):
    train(job, tracker_of(job, how, wandb))
