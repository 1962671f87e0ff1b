from pathlib import Path

from lexmap.study.tracking import session
from lexmap.study.tracking.runs import Plan


def training_run(settings, study, name, config, directory, rows=(), **more):
    named = {"study": study, "name": name, "stage": "train", "training": "abc123"}
    plan = Plan(settings=settings, config=config, **named | more)
    return session.training_run(plan, Path(directory), rows)
