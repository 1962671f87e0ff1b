"""The job that trains a model. Each of its processes runs this."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from lexmap.study.calls import Task
from lexmap.study.tracking.session import tracker_of
from lexmap.training.job import Job
from lexmap.training.loop import train


def train_model(task: Task, how: Mapping[str, Any], trainer: Callable[..., None] = train) -> None:
    """`how` has the settings that do not decide the weights."""
    model, log = task.outputs
    written = {"model": model, "log": log, "checkpoints": task.state[0]}
    job = Job.parse(task.settings["arguments"] | written | {"compute": how["compute"]})
    trainer(job, tracker=tracker_of(job, how, str(Path("results", how["study"], "wandb"))))
