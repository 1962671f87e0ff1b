"""Trains a job, and sends itself a signal on the way: JOB [SIGNAL update|save N]."""

import os
import signal
import sys

import torch

from lexmap.errors import exit_on_error
from lexmap.training.job import Job
from lexmap.training.learner import Learner
from lexmap.training.loop import train


def strike(owner, name, count, number, before=lambda *_: None):
    original, calls = getattr(owner, name), []

    def patched(*arguments, **options):
        calls.append(None)
        if len(calls) == count:
            before(*arguments)
            os.kill(os.getpid(), number)
        return original(*arguments, **options)

    setattr(owner, name, patched)


def write_half(values, file):
    file.write(b"PK half a checkpoint")
    file.flush()


torch.set_num_threads(1)
job, *attack = sys.argv[1:]
if attack and os.environ.get("RANK", "1") == "1":
    number, moment, count = signal.Signals[attack[0]], attack[1], int(attack[2])
    if moment == "update":
        strike(Learner, "update", count, number)
    else:
        strike(torch, "save", count, number, write_half)
with exit_on_error():
    train(Job.model_validate_json(job))
