"""A job's side of one run: it writes rows to a file, and never waits for wandb until the end."""

from collections.abc import Iterable
from pathlib import Path

from lexmap.files import json_line
from lexmap.tracking.child import Child, harmless, logger, mode_of
from lexmap.tracking.ledger import Attempt, Plan, Row, State, attempts

SUCCEEDED = b"succeeded"
# A job that is being stopped has little time, and its next attempt logs whatever is lost.
_WAIT_AFTER_FAILURE = 15.0


class Session:
    """No method raises. A fault is a warning, given once."""

    def __init__(self, plan: Plan, directory: Path, rows: Iterable[Row] = ()) -> None:
        self._plan = plan
        self._attempt: Attempt | None = None
        self._child: Child | None = None
        self._warned: set[str] = set()
        self._rows_lost = False
        mode = mode_of(plan.settings)
        if mode == "disabled":
            return
        with harmless(f"{plan.name} is not logged"):
            # As it will be read back, so that a tuple in the config equals its list.
            plan = Plan.model_validate_json(plan.model_dump_json())
            kept: list[Row] = []
            if earlier := [other for other in attempts(directory) if other.plan.same_run(plan)]:
                kept = [row for row in earlier[-1].rows() if row[plan.axis] < plan.first]
                anew = plan.first == 1 and earlier[-1].state.complete
                plan.repeat = earlier[-1].plan.repeat + anew
            self._attempt = Attempt.create(directory, plan, [*kept, *rows])
            folder = self._attempt.folder
            arguments = ["lexmap.tracking.recorder", str(folder)]
            self._child = Child(arguments, mode, folder, folder / "recorder.log")

    def log(self, row: Row) -> None:
        if self._attempt is None or self._rows_lost:
            return
        with harmless(f"{self._plan.name} is no longer logged"):
            self._rows_lost = True
            line = json_line({key: _number(value) for key, value in row.items()})
            with self._attempt.rows_file.open("a", encoding="utf-8") as file:
                file.write(f"{line}\n")
            self._rows_lost = False
            self._pass_on_warnings()
        if self._child and not self._child.running:
            self.close(succeeded=False)

    def close(self, succeeded: bool) -> State:
        child, self._child = self._child, None
        timeout = self._plan.settings.timeout
        with harmless(f"{self._plan.name} is not fully logged"):
            if child and succeeded and not self._rows_lost:
                child.finish(timeout, SUCCEEDED)
            elif child:
                child.finish(min(timeout, _WAIT_AFTER_FAILURE))
        return self._pass_on_warnings()

    def _pass_on_warnings(self) -> State:
        state = self._attempt.state if self._attempt else State()
        for warning in state.warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                logger.warning("wandb: %s: %s", self._plan.name, warning)
        return state


def _number(value: float | None) -> float | None:
    return value if value is None or isinstance(value, int) else float(value)


def log_run(plan: Plan, directory: Path, rows: Iterable[Row] = ()) -> State:
    """Log a run that is known in full."""
    return Session(plan, directory, rows).close(succeeded=True)
