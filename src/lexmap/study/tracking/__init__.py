"""Logging to wandb, which only ever runs in a child process, where it cannot harm a job."""

from lexmap.study.tracking.sections import Curve, Section
from lexmap.study.tracking.training import training_run

__all__ = ["Curve", "Section", "training_run"]
