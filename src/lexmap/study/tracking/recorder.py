"""The child process that turns an attempt into a wandb run.

An offline run cannot be resumed, and a killed one loses its last rows. So a new attempt replaces
the earlier ones that never left this machine, and logs the whole curve from our own rows. A run
that has been uploaded is continued instead: online in place, offline as a further part.
"""

import fcntl
import hashlib
import json
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import wandb

from lexmap.study.tracking.child import exiting_on_faults, one_line
from lexmap.study.tracking.ledger import SYNTHETIC_NOTE, Attempt, Content, Row, State
from lexmap.study.tracking.session import SUCCEEDED

_POLL_SECONDS = 0.5
_CONNECT_SECONDS = 60.0


class _Job(threading.Thread):
    """Watches the job through standard input, which closes when it ends or is killed."""

    def __init__(self, timeout: float) -> None:
        super().__init__(daemon=True)
        self.ended = threading.Event()
        self.succeeded = False
        self._timeout = timeout

    def run(self) -> None:
        self.succeeded = os.read(0, len(SUCCEEDED)) == SUCCEEDED
        self.ended.set()
        # A job that was killed cannot stop us if wandb hangs.
        time.sleep(self._timeout + 1)
        os._exit(1)


def _follow(path: Path, job: _Job) -> Iterator[list[Row]]:
    """Each batch of whole rows that the job adds to a file, until it ends."""
    with path.open("rb") as file:
        rest, ended = b"", False
        while not ended:
            ended = job.ended.wait(_POLL_SECONDS)
            *lines, rest = (rest + file.read()).split(b"\n")
            if lines:
                yield [json.loads(line) for line in lines]


@contextmanager
def _turn(attempt: Attempt) -> Iterator[None]:
    """Wait for the recorder of a killed attempt, which may still be closing its run."""
    name = hashlib.sha256(attempt.plan.name.encode()).hexdigest()[:12]
    with (attempt.folder.parent / f".{name}.lock").open("w") as lock:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class _Recorder:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self._plan = attempt, attempt.plan
        self._state = State(warnings=attempt.state.warnings)
        self._faulty = False

    @contextmanager
    def _trying(self, what: str) -> Iterator[None]:
        """One item that cannot be logged does not cost the others."""
        try:
            yield
        except Exception as error:
            self._faulty = True
            self._state.warnings.append(f"{what} not logged ({one_line(error)})")

    def _init(self, **options: Any) -> wandb.Run:
        plan, settings = self._plan, self._plan.settings
        return wandb.init(
            entity=settings.entity,
            project=settings.project,
            group=plan.study,
            job_type=plan.stage,
            name=plan.name,
            config=plan.config | {"synthetic": plan.synthetic},
            tags=[*settings.tags, *(["synthetic"] if plan.synthetic else [])],
            notes=SYNTHETIC_NOTE if plan.synthetic else None,
            **options,
        )

    def _give_up(self, cause: str) -> NoReturn:
        """wandb may still be trying to connect, so the job starts a new recorder, offline."""
        warning = f"kept offline; the target wandb_sync uploads it ({cause})"
        self._attempt.save(State(refused=True, warnings=[warning]))
        os._exit(0)

    def _open(self) -> tuple[wandb.Run, float]:
        """The run, and the first step that is not logged yet."""
        parts = self._attempt.uploaded_parts()
        part = parts[-1].state if parts else None
        self._state.last = part.last if part else None
        following = part.last[self._plan.axis] + 1 if part and part.last else 0
        if os.environ["WANDB_MODE"] != "online":
            return self._init(mode="offline", id=self._attempt.fresh_id), following
        # wandb's own time limit does not hold while it retries a server that is down.
        seconds = min(_CONNECT_SECONDS, self._plan.settings.timeout / 4)
        patience = threading.Timer(seconds, self._give_up, [f"no connection within {seconds:g} s"])
        patience.start()
        try:
            if part:
                run = self._init(mode="online", id=part.run_id, resume="allow")
            else:
                run = self._init(mode="online", id=self._attempt.fresh_id)
        except Exception as error:
            self._give_up(one_line(error))
        patience.cancel()
        self._state.online, self._state.url = True, run.url
        # After a kill, only the server knows which rows reached it.
        return run, run.step if part and not part.closed else following

    def _log_content(self, run: wandb.Run, content: Content) -> None:
        with self._trying("summary"):
            run.summary.update(content.summary)
        for key, table in content.tables.items():
            with self._trying(key):
                media = wandb.Table([*table.columns], [*table.rows], allow_mixed_types=True)
                run.log({key: media}, commit=False)
        for key, path in content.images.items():
            with self._trying(key):
                caption = SYNTHETIC_NOTE if self._plan.synthetic else None
                run.log({key: wandb.Image(str(path), caption=caption)}, commit=False)
        for key, path in content.pages.items():
            with self._trying(key):
                page = wandb.Html(path.read_text("utf-8"), inject=False, data_is_not_path=True)
                run.log({key: page}, commit=False)
        for item in content.artifacts:
            with self._trying(item.name):
                metadata = item.metadata | {"synthetic": self._plan.synthetic}
                artifact = wandb.Artifact(item.name, item.type, metadata=metadata)
                # The files are copied, since the study may overwrite them before a sync.
                for name, path in item.files.items():
                    artifact.add_file(str(path), name, skip_cache=True, policy="mutable")
                run.log_artifact(artifact)

    def record(self, job: _Job) -> None:
        axis, state = self._plan.axis, self._state
        run, following = self._open()
        state.run_id = run.id
        self._attempt.save(state)
        for other in self._attempt.earlier():
            if not other.uploaded:
                shutil.rmtree(other.folder, ignore_errors=True)
        self._log_content(run, self._plan.content)
        with self._trying("further rows"):
            run.define_metric(axis)
            run.define_metric("*", step_metric=axis, step_sync=False)
            for rows in _follow(self._attempt.rows_file, job):
                for row in rows:
                    if row[axis] >= following:
                        run.log(row, step=int(row[axis]))
                        state.last = row
                self._attempt.save(state)
        self._attempt.save(state)
        complete = job.succeeded and not self._faulty
        run.finish(exit_code=0 if complete else 1)
        wandb.teardown()
        state.closed, state.complete = True, complete
        self._attempt.save(state)


def main(folder: Path) -> None:
    attempt = Attempt(folder)
    job = _Job(attempt.plan.settings.timeout)
    job.start()
    with _turn(attempt):
        if folder.exists():  # A later attempt may have replaced this one meanwhile.
            _Recorder(attempt).record(job)


if __name__ == "__main__":
    with exiting_on_faults():
        main(Path(sys.argv[1]))
