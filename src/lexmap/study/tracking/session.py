"""A job's side of one run: it writes rows to a file, and never waits for wandb until the end."""

from collections.abc import Iterable
from pathlib import Path

from lexmap.io.files import json_line
from lexmap.study.tracking.child import Child, harmless, logger, mode_of
from lexmap.study.tracking.ledger import Attempt, Plan, Row, State, attempts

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
            self._child = _start_recorder(self._attempt, mode)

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
            if self._child and not self._child.running and not self._retry_offline():
                self.close(succeeded=False)

    def close(self, succeeded: bool) -> State:
        timeout, message = self._plan.settings.timeout, SUCCEEDED
        if not succeeded or self._rows_lost:
            timeout, message = min(timeout, _WAIT_AFTER_FAILURE), b""
        with harmless(f"{self._plan.name} is not fully logged"):
            while self._child:
                child, self._child = self._child, None
                child.finish(timeout, message)
                self._retry_offline()
        return self._pass_on_warnings()

    def _retry_offline(self) -> bool:
        """Once the recorder has ended because it could not go online, start one that stays off."""
        if not self._attempt or not (state := self._attempt.state).refused:
            return False
        if self._child:
            self._child.finish(self._plan.settings.timeout)
        self._attempt.save(State(warnings=state.warnings))
        self._child = _start_recorder(self._attempt, "offline")
        return True

    def _pass_on_warnings(self) -> State:
        state = self._attempt.state if self._attempt else State()
        for warning in state.warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                logger.warning("wandb: %s: %s", self._plan.name, warning)
        return state


def _start_recorder(attempt: Attempt, mode: str) -> Child:
    folder = attempt.folder
    return Child(
        ["lexmap.study.tracking.recorder", str(folder)], mode, folder, folder / "recorder.log"
    )


def _number(value: float | None) -> float | None:
    return value if value is None or isinstance(value, int) else float(value)


def log_run(plan: Plan, directory: Path, rows: Iterable[Row] = ()) -> State:
    """Log a run that is known in full."""
    return Session(plan, directory, rows).close(succeeded=True)
