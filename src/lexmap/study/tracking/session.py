"""A job's side of a run. Nothing here raises or waits for wandb, until the job's work is done."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexmap.io.files import json_line
from lexmap.study.tracking.child import Child, harmless, logger, mode_of
from lexmap.study.tracking.runs import Plan, Row, RunFolder, State, run_folders

if TYPE_CHECKING:
    from lexmap.training.job import Job

SUCCEEDED = b"succeeded\n"
# A job that is being stopped has little time.
_WAIT_AFTER_FAILURE = 15.0


def _folder_for(plan: Plan, directory: Path, first_update: int | None) -> RunFolder:
    """A training that goes on keeps its run. Any other run replaces one that is not uploaded."""
    plan = Plan.model_validate_json(plan.model_dump_json())  # A tuple now equals its stored list.
    for run in reversed(run_folders(directory)):
        if (run.plan.name, run.plan.config) == (plan.name, plan.config):
            goes_on = first_update and (first_update > 1 or not run.state.complete)
            if goes_on and run.plan.same_project(plan.settings):
                return run
            if not run.uploaded:
                shutil.rmtree(run.path)
            break
    return RunFolder.create(directory, plan)


class _Session:
    def __init__(self, plan: Plan, directory: Path, first_update: int | None) -> None:
        self._plan = plan
        self._started: tuple[RunFolder, Child] | None = None
        if (mode := mode_of(plan.settings)) != "disabled":
            with harmless(f"{plan.name} is not logged"):
                run = _folder_for(plan, directory, first_update)
                arguments = ["lexmap.study.tracking.recorder", str(run.path)]
                self._started = run, Child(arguments, mode, run.path, run.path / "recorder.log")

    def log(self, row: Row) -> None:
        if self._started:
            numbers = {key: v if isinstance(v, int) else float(v) for key, v in row.items()}
            self._started[1].send(json_line(numbers))

    def close(self, message: bytes) -> State:
        if not self._started:
            return State()
        (run, child), timeout = self._started, self._plan.settings.timeout
        with harmless(f"{self._plan.name} is not fully logged"):
            child.finish(timeout if message else min(timeout, _WAIT_AFTER_FAILURE), message)
        for warning in run.state.warnings:
            logger.warning("wandb: %s: %s", self._plan.name, warning)
        return run.state


@contextmanager
def training_run(
    plan: Plan, directory: Path, first_update: int = 1
) -> Iterator[Callable[[Row], None]]:
    """Yields a function that logs a row of numbers at its `update`.

    A training that resumes at `first_update` may repeat updates. Each is still logged once.
    """
    session, message = _Session(plan, directory, first_update), b""
    try:
        yield session.log
        message = SUCCEEDED
    finally:
        session.close(message)


def tracker_of(
    job: "Job", how: Mapping[str, Any], directory: str
) -> Callable[[int], AbstractContextManager[Callable[[Row], None]]]:
    """`training_run` for a job, given its first update. `how` is as `Jobs.how_to_train`."""

    def start(first_update: int) -> AbstractContextManager[Callable[[Row], None]]:
        named = {"name": job.name, "stage": "train", "config": job.tracked_config()}
        plan = Plan.model_validate({**how, **named, "settings": how["wandb"]})
        return training_run(plan, Path(directory), first_update)

    return start


def log_run(plan: Plan, directory: Path, rows: Sequence[Row] = ()) -> State:
    """Log a run that is known in full."""
    lines = "".join(f"{json_line(row)}\n" for row in rows)
    return _Session(plan, directory, None).close(lines.encode() + SUCCEEDED)


def catch_up(plan: Plan, directory: Path, rows: Sequence[Row]) -> None:
    """Log a finished training's `rows`, unless they were all logged to this project as it ran."""

    def mark(row: Row) -> tuple[float, str]:
        """What tells one training from another. The loss is text, so that NaN equals itself."""
        return row["update"], f"{float(row.get('loss') or 0):.4g}"

    for run in reversed(run_folders(directory)):
        state = run.state
        if run.plan.name == plan.name and state.last and mark(state.last) in map(mark, rows):
            whole = state.complete and state.rows in (None, len(rows))
            if whole and run.plan.same_project(plan.settings):
                return
            plan = plan.model_copy(update={"config": run.plan.config})
            break
    if rows:
        log_run(plan, directory, rows)
