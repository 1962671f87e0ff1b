"""Logging to wandb, which only ever runs in a child process, where it cannot harm a job."""

from lexmap.study.tracking.training import training_run

__all__ = ["training_run"]
