"""Train one model."""

import argparse
import json

from lexmap.errors import exit_on_error
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking import training_run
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

run = (Tracking.parse(how["wandb"]), how["study"], job.name, job.tracked_config(), wandb)
with exit_on_error(), noting_faults(job.checkpoints):
    train(job, lambda first: training_run(*run, first_update=first, synthetic=how["synthetic"]))
