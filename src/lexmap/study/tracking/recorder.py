"""The child process that logs one run. The job sends it rows, and a last word if it succeeded."""

import fcntl
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import wandb

from lexmap.study.tracking.child import exiting_on_faults, one_line
from lexmap.study.tracking.runs import SYNTHETIC_NOTE, Row, RunFolder
from lexmap.study.tracking.session import SUCCEEDED

_CONNECT_SECONDS = 60.0


class _Recorder:
    def __init__(self, folder: RunFolder, warnings: list[str]) -> None:
        self._folder, self._plan, self._faulty = folder, folder.plan, False
        self._axis = "update" if self._plan.stage == "train" else "beam"
        fresh = {"warnings": warnings, "closed": False, "complete": False}
        self._state = folder.state.model_copy(update=fresh)

    @contextmanager
    def _trying(self, what: str) -> Iterator[None]:
        """One item that cannot be logged does not cost the others."""
        try:
            yield
        except Exception as error:
            self._faulty = True
            self._state.warnings.append(f"{what} not logged ({one_line(error)})")

    def _init(self, mode: Any) -> wandb.Run:
        plan, settings = self._plan, self._plan.settings
        return wandb.init(
            mode=mode,
            id=self._state.run_id or self._folder.path.name.partition("-")[2],
            resume="allow",
            entity=settings.entity,
            project=settings.project,
            group=plan.study,
            job_type=plan.stage,
            name=plan.name,
            config=plan.config | {"synthetic": plan.synthetic},
            tags=[*settings.tags, *(["synthetic"] if plan.synthetic else [])],
            notes=SYNTHETIC_NOTE if plan.synthetic else None,
        )

    def _open(self) -> tuple[wandb.Run, float]:
        """The run, and the first step that is not logged yet."""
        state = self._state
        if os.environ["WANDB_MODE"] != "online" or self._folder.waiting:  # Steps may only rise.
            time.sleep(bool(state.run_id))  # wandb names each part by the second in which it began.
            return self._init("offline"), state.last[self._axis] + 1 if state.last else 0
        # wandb's own time limit does not hold while it retries a server that is down.
        seconds = min(_CONNECT_SECONDS, self._plan.settings.timeout / 4)
        patience = threading.Timer(seconds, _go_offline, [f"no connection within {seconds:g} s"])
        patience.start()
        try:
            run = self._init("online")
        except Exception as error:
            _go_offline(one_line(error))
        patience.cancel()
        state.online, state.url = True, run.url
        return run, run.step  # After a kill, only the server knows which rows reached it.

    def _log_files(self, run: wandb.Run) -> list[Row]:
        """Returns the rows of the plan's curves."""
        from lexmap.study.tracking import content

        files, synthetic, tables = self._plan.files, self._plan.synthetic, {}
        caption, media = SYNTHETIC_NOTE if synthetic else None, dict[str, Any]()
        for key, path in files.tables.items():
            with self._trying(key):
                tables[path.stem] = content.read_table(path)
                media[key] = wandb.Table(
                    *content.cells_of(tables[path.stem]), allow_mixed_types=True
                )
        with self._trying("translations"):
            found = content.translations(files.translations, self._plan.settings.translations)
            media |= {key: wandb.Table(*content.cells_of(table)) for key, table in found.items()}
        for key, path in files.images.items():
            with self._trying(key):
                media[key] = wandb.Image(str(path), caption=caption)
        for key, path in files.pages.items():
            with self._trying(key):
                media[key] = wandb.Html(path.read_text("utf-8"), False, data_is_not_path=True)
        for key, value in media.items():
            with self._trying(key):
                run.log({key: value}, commit=False)
        for name, (kind, paths) in files.artifacts.items():
            with self._trying(name):
                artifact = wandb.Artifact(name, kind, metadata={"synthetic": synthetic})
                # The files are copied, since the study may overwrite them before a sync.
                for inner, path in paths.items():
                    artifact.add_file(str(path), inner, skip_cache=True, policy="mutable")
                logged = run.log_artifact(artifact)
                if self._state.online:
                    logged.wait()
        if self._plan.stage == "data":
            run.summary.update(content.data_summary(tables))
        rows = content.beam_rows(tables, files.curves)
        self._state.keys = [*media, *dict.fromkeys(key for row in rows for key in row)]
        return rows

    def record(self) -> None:
        state, succeeded = self._state, False
        run, following = self._open()
        state.run_id, state.rows = run.id, state.rows or 0
        if state.last and following <= state.last[self._axis]:
            state.rows = 0  # Some never reached the server. Unless all come again, `catch_up` acts.
        self._folder.save(state)

        def log(row: Row) -> None:
            if row[self._axis] >= following:
                run.log(row, step=int(row[self._axis]))
                state.last, state.rows = row, (state.rows or 0) + 1
                self._folder.save(state)

        with self._trying("further rows"):
            run.define_metric(self._axis)
            run.define_metric("*", step_metric=self._axis, step_sync=False)
            for row in self._log_files(run) if self._plan.stage != "train" else []:
                log(row)
            for line in sys.stdin.buffer:
                if not (succeeded := line == SUCCEEDED):
                    log(json.loads(line))
        self._folder.save(state)
        # A job that was killed cannot stop us if wandb hangs.
        signal.alarm(int(self._plan.settings.timeout) + 2)
        complete = succeeded and not self._faulty
        run.finish(exit_code=0 if complete else 1)
        wandb.teardown()
        state.closed, state.complete = True, complete
        self._folder.save(state)


def _go_offline(cause: str) -> None:
    """wandb may still be trying to connect, so this process starts anew. Its input is unread."""
    warning = f"kept offline; the target wandb_sync uploads it ({cause})"
    os.execve(sys.executable, [*sys.orig_argv, warning], os.environ | {"WANDB_MODE": "offline"})


def main(path: Path, *warnings: str) -> None:
    with (path / "lock").open("w") as lock:
        # The recorder of a killed job may still be closing this run.
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(lock, fcntl.LOCK_EX)
        _Recorder(RunFolder(path), list(warnings)).record()


if __name__ == "__main__":
    with exiting_on_faults():
        main(Path(sys.argv[1]), *sys.argv[2:])
