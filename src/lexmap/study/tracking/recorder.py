"""The child process that logs one run. The job sends it rows, and a last word if it succeeded."""

import fcntl
import json
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import wandb

from lexmap.study.tracking.child import exiting_on_faults, one_line, raise_logged_errors
from lexmap.study.tracking.runs import SYNTHETIC_NOTE, Row, RunFolder, State
from lexmap.study.tracking.session import SUCCEEDED

_CONNECT_SECONDS = 60.0


class _Recorder:
    def __init__(self, folder: RunFolder, warnings: list[str]) -> None:
        self._folder, self._plan = folder, folder.plan
        self._axis = "update" if self._plan.training else "beam"
        self._state = folder.state if self._plan.training else State()
        self._state.warnings, self._state.complete = warnings, True
        self._online = os.environ["WANDB_MODE"] == "online"

    @contextmanager
    def _trying(self, what: str) -> Iterator[None]:
        """One item that cannot be logged does not cost the others."""
        try:
            yield
        except Exception as error:
            self._state.complete = False
            self._state.warnings.append(f"{what} not logged ({one_line(error)})")

    def _init(self) -> wandb.Run:
        plan, settings = self._plan, self._plan.settings
        return wandb.init(
            id=self._folder.run_id,
            # A part that resumes is appended, so only one that does not can be synced twice.
            resume="allow" if self._online or self._state.last else None,
            entity=settings.entity,
            project=settings.project,
            group=plan.study,
            job_type=plan.stage,
            name=plan.name,
            config=plan.config | {"synthetic": plan.synthetic},
            tags=[*settings.tags, *(["synthetic"] if plan.synthetic else [])],
            notes=SYNTHETIC_NOTE if plan.synthetic else None,
        )

    def _connect(self) -> wandb.Run:
        if self._folder.waiting:  # Steps may only rise.
            _go_offline("its earlier part is not uploaded")
        # wandb's own time limit does not hold while it retries a server that is down.
        seconds = min(_CONNECT_SECONDS, self._plan.settings.timeout / 4)
        patience = threading.Timer(seconds, _go_offline, [f"no connection within {seconds:g} s"])
        patience.start()
        try:
            run = self._init()
        except Exception as error:
            _go_offline(one_line(error))
        patience.cancel()
        return run

    def _log_table(self, run: wandb.Run, key: str, columns: list[Any], rows: list[Any]) -> None:
        # wandb cuts a table at one limit, and its copy among the run's files at a lower one.
        most = wandb.Table.MAX_ROWS = wandb.Table.MAX_ARTIFACT_ROWS
        if len(rows) > most:
            cause = f"has {len(rows):,} rows, and a wandb table holds {most:,}"
            self._state.warnings.append(f"{key} {cause}, so it is only in the artifact, as CSV")
        else:
            self._log_media(run, key, wandb.Table(columns, rows, allow_mixed_types=True))

    def _log_media(self, run: wandb.Run, key: str, value: Any) -> None:
        run.log({key: value}, commit=False)
        self._state.keys.append(key)

    def _log_files(self, run: wandb.Run) -> list[Row]:
        """Returns the rows of the plan's curves."""
        from lexmap.analysis.tables import read_table  # A training's run needs no pandas.
        from lexmap.study.tracking import content

        plan, files, tables = self._plan, self._folder.files, {}
        for key, path in plan.media.items():
            with self._trying(key):
                if path.suffix == ".csv":
                    tables[path.stem] = read_table(files / path)
                    self._log_table(run, key, *content.cells_of(tables[path.stem]))
                elif path.suffix == ".png":
                    caption = SYNTHETIC_NOTE if plan.synthetic else None
                    self._log_media(run, key, wandb.Image(str(files / path), caption=caption))
                else:
                    text = (files / path).read_text("utf-8")
                    self._log_media(run, key, wandb.Html(text, False, data_is_not_path=True))
        with self._trying("translations"):
            lists = [files / path for path in plan.translations]
            for key, table in content.translations(lists, plan.settings.translations).items():
                self._log_table(run, key, *content.cells_of(table))
        for name, (kind, folder, paths) in plan.artifacts.items():
            with self._trying(name):
                artifact = wandb.Artifact(name, kind, metadata={"synthetic": plan.synthetic})
                for path in paths:
                    copy = str(files / folder / path)
                    artifact.add_file(copy, path.as_posix(), skip_cache=True, policy="immutable")
                run.log_artifact(artifact)
        if plan.stage == "data":
            run.summary.update(content.data_summary(tables))
        rows = content.beam_rows(tables, plan.curves)
        self._state.keys += dict.fromkeys(key for row in rows for key in row)
        return rows

    def record(self) -> None:
        state, succeeded = self._state, False
        run = self._connect() if self._online else self._init()
        # Online, wandb skips the steps that the server has. Offline, it cannot know them.
        following = state.last[self._axis] + 1 if state.last and not self._online else 0

        def log(row: Row) -> None:
            if row[self._axis] >= following:
                run.log(row, step=int(row[self._axis]))
                state.last = row

        with self._trying("further rows"):
            run.define_metric(self._axis)
            run.define_metric("*", step_metric=self._axis, step_sync=False)
            for row in [] if self._plan.training else self._log_files(run):
                log(row)
            for line in sys.stdin.buffer:
                if not (succeeded := line == SUCCEEDED) and line.endswith(b"\n"):
                    log(json.loads(line))
        # A job that was killed cannot stop us if wandb hangs.
        signal.alarm(int(self._plan.settings.timeout) + 2)
        state.run_id, state.complete = run.id, state.complete and succeeded
        part, url = Path(run.dir).parent, run.url if self._online else None
        run.finish(exit_code=0 if state.complete else 1)
        wandb.teardown()
        raise_logged_errors(part.glob("logs/debug-internal.log"))
        if self._online:
            state.online, state.url = True, url
        else:
            state.parts, state.place = [*state.parts, part.name], self._folder.path
        self._folder.save(state)
        for spare in self._folder.unclosed + [self._folder.files] * self._online:
            shutil.rmtree(spare, ignore_errors=True)


def _go_offline(cause: str) -> None:
    """wandb may still be trying to connect, so this process starts anew. Its input is unread."""
    warning = f"kept offline; the target wandb_sync uploads it ({cause})"
    os.execve(sys.executable, [*sys.orig_argv, warning], os.environ | {"WANDB_MODE": "offline"})


def main(path: Path, *warnings: str) -> None:
    with (path / "lock").open("w") as lock:
        # The recorder of a killed job may still be closing this run.
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(lock, fcntl.LOCK_EX)
        folder = RunFolder(path)
        if folder.plan.training or folder.files.exists():  # Or it has been uploaded meanwhile.
            _Recorder(folder, list(warnings)).record()


if __name__ == "__main__":
    with exiting_on_faults():
        main(Path(sys.argv[1]), *sys.argv[2:])
