from pathlib import Path

from lexmap.study.tracking import session
from lexmap.study.tracking.runs import Plan


def training_run(settings, study, name, config, directory, first_update=1, synthetic=False):
    named = {"study": study, "name": name, "stage": "train", "synthetic": synthetic}
    plan = Plan(settings=settings, config=config, **named)
    return session.training_run(plan, Path(directory), first_update)
