"""Training curves: logged live, or afterwards from a training log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lexmap.io.files import StrPath
from lexmap.study.config.tracking import Tracking
from lexmap.study.tracking.ledger import Plan, Row, attempts
from lexmap.study.tracking.session import Session, log_run

STAGE = "train"


@contextmanager
def training_run(
    settings: Tracking,
    study: str,
    name: str,
    config: dict[str, Any],
    directory: StrPath,
    *,
    first_update: int = 1,
    synthetic: bool = False,
) -> Iterator[Callable[[Row], None]]:
    """Yields a function that logs a row of numbers at its `update`, and never raises or blocks.

    An attempt that resumes at `first_update` may repeat updates of an earlier attempt with the same
    name and config. Each is still logged once.
    """
    plan = Plan(
        settings=settings,
        study=study,
        name=name,
        stage=STAGE,
        config=config,
        synthetic=synthetic,
        first=first_update,
    )
    session = Session(plan, Path(directory))
    succeeded = False
    try:
        yield session.log
        succeeded = True
    finally:
        session.close(succeeded)


def _mark(row: Row) -> tuple[float, str]:
    """What tells one training from another. The loss is text, so that NaN equals itself."""
    return row["update"], f"{float(row.get('loss') or 0):.4g}"


def catch_up(plan: Plan, directory: Path, rows: list[Row]) -> None:
    """Log a finished training's `rows`, unless they were all logged to this project as it ran."""
    marks = {_mark(row) for row in rows}
    for attempt in reversed(attempts(directory)):
        taken = attempt.rows() if attempt.plan.name == plan.name else []
        if taken and _mark(taken[-1]) in marks:
            whole = attempt.state.complete and marks <= {_mark(row) for row in taken}
            if whole and attempt.plan.same_project(plan.settings):
                return
            plan = plan.model_copy(update={"config": attempt.plan.config})
            break
    if rows:
        log_run(plan, directory, rows)
