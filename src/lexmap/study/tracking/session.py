"""A job's side of a run. Nothing here raises or waits for wandb, until the job's work is done."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexmap.io.files import json_line
from lexmap.settings import hide_secrets
from lexmap.study.tracking.child import Child, harmless, logger, mode_of
from lexmap.study.tracking.runs import Plan, Row, RunFolder, State, run_folders

if TYPE_CHECKING:
    from lexmap.training.job import Job

SUCCEEDED = b"succeeded\n"
# A job that is being stopped has little time.
_WAIT_AFTER_FAILURE = 15.0


def recorder(run: RunFolder, mode: str) -> Child:
    arguments = ["lexmap.study.tracking.recorder", str(run.path)]
    return Child(arguments, mode, run.path, run.path / "recorder.log")


def _folder_for(plan: Plan, directory: Path, rows: Sequence[Row]) -> RunFolder:
    """A training keeps its run. Any other run replaces one of its config that is not uploaded."""
    for run in run_folders(directory):
        if not plan.training:
            if (run.plan.name, run.plan.config) == (plan.name, plan.config) and not run.uploaded:
                shutil.rmtree(run.path)
        # Release 0.1 gave a training no id, so its run is known by its last row.
        elif run.plan.training == plan.training or (
            not run.plan.training and run.state.last in rows
        ):
            if run.plan.same_project(plan.settings):
                return run
            shutil.rmtree(run.path)
    return RunFolder.create(directory, plan)


class Session:
    """One attempt at a run. `rows` are all so far, of which wandb is given those that it lacks."""

    def __init__(self, plan: Plan, directory: Path, rows: Sequence[Row] = ()) -> None:
        self._plan, self._state = plan, State()
        self._started: tuple[RunFolder, Child] | None = None
        if (mode := mode_of(plan.settings)) == "disabled":
            return
        with harmless(f"{plan.name} is not logged"):
            plan = Plan.model_validate_json(hide_secrets(plan.model_dump_json()))  # As if stored.
            run = _folder_for(plan, directory, rows)
            labels = [(each.name, each.study, each.settings.tags) for each in (plan, run.plan)]
            if run.state.complete and labels[0] == labels[1]:
                self._state = run.state
                return
            run.save(plan.model_copy(update={"config": run.plan.config | plan.config}))
            self._started, self._state.run_id = (run, recorder(run, mode)), run.run_id
            for row in rows:
                self.log(row)

    def log(self, row: Row) -> None:
        if self._started:
            numbers = {key: v if isinstance(v, int) else float(v) for key, v in row.items()}
            self._started[1].send(json_line(numbers))

    def close(self, succeeded: bool = True) -> State:
        if self._started:
            (run, child), timeout = self._started, self._plan.settings.timeout
            with harmless(f"{self._plan.name} is not fully logged"):
                if succeeded:
                    child.finish(timeout, SUCCEEDED)
                else:
                    child.finish(min(timeout, _WAIT_AFTER_FAILURE))
                self._state = run.state
            for warning in self._state.warnings:
                logger.warning("wandb: %s: %s", self._plan.name, warning)
        return self._state


@contextmanager
def training_run(
    plan: Plan, directory: Path, rows: Sequence[Row] = ()
) -> Iterator[Callable[[Row], None]]:
    """Yields a function that logs a row at its `update`. One that is repeated is logged once."""
    session, succeeded = Session(plan, directory, rows), False
    try:
        yield session.log
        succeeded = True
    finally:
        session.close(succeeded)


def tracker_of(
    job: "Job", how: Mapping[str, Any], directory: str
) -> Callable[[int], AbstractContextManager[Callable[[Row], None]]]:
    """`training_run` for a job, given its first update. `how` is as `Jobs.how_to_train`."""
    # The other stages start sooner without PyTorch.
    from lexmap.fairseq.train import from_end_token
    from lexmap.training.checkpoints import Checkpoints
    from lexmap.training.loop import training_id
    from lexmap.training.world import slurm_job

    if getattr(job.recipe.model, "trainer", None) == "fairseq":
        job = from_end_token(job)

    def start(first_update: int) -> AbstractContextManager[Callable[[Row], None]]:
        config = job.tracked_config() | {key: how[key] for key in how.keys() & {"data"}}
        config |= slurm_job()
        folder = job.checkpoints / config["fingerprint"]
        named = {"name": job.name, "stage": "train", "training": training_id(folder)}
        plan = Plan.model_validate({**how, **named, "config": config, "settings": how["wandb"]})
        stored = Checkpoints(folder).load() if plan.settings.enabled else None
        return training_run(plan, Path(directory), stored[0].log if stored else [])

    return start
