"""Running wandb in a child process, which may fail or hang without taking a job with it."""

import json
import logging
import os
import re
import subprocess
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lexmap.errors import LexmapError
from lexmap.settings import hide_secrets
from lexmap.study.config.tracking import Tracking

logger = logging.getLogger("lexmap.study.tracking")

_MODES = ("disabled", "offline", "online")
# These would make our runs part of some other run, sweep or service, or add to what they hold.
_FOREIGN = re.compile(
    "WANDB_(CONFIG_PATHS|DISABLED|DOCKER|FORK_FROM|GIT_.*|LAUNCH|NOTES|RESUME.*|RUN_ID|SERVICE|SWEEP.*)"
)
# No crash reports, command line or git remote, and no probing of the machine or of a cloud.
_QUIET = {
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_CONSOLE": "off",
    "WANDB_DISABLE_CODE": "true",
    "WANDB_DISABLE_GIT": "true",
    "WANDB_X_DISABLE_STATS": "true",
    "WANDB_X_DISABLE_META": "true",
    "WANDB_X_DISABLE_MACHINE_INFO": "true",
}
# Errors that lose nothing: a request that may be retried, and the server's list of features.
_NO_LOSS = ("api:", "featurechecker:")


def mode_of(settings: Tracking) -> str:
    """The config's mode. `WANDB_MODE` can hold it back, but never takes a study online."""
    outside = os.environ.get("WANDB_MODE", "").replace("dryrun", "offline")
    return min(settings.mode, outside if outside in _MODES else "online", key=_MODES.index)


def one_line(error: BaseException) -> str:
    text = hide_secrets(" ".join(str(error).split()))
    return text if isinstance(error, LexmapError) else f"{type(error).__name__}: {text}"


def raise_logged_errors(logs: Iterable[Path]) -> None:
    """wandb ends well though an upload failed, and says so only in its debug log."""
    for log in logs:
        for entry in map(json.loads, log.read_text(errors="replace").splitlines()):
            if entry["level"].startswith("ERROR") and not entry["msg"].startswith(_NO_LOSS):
                raise LexmapError(f"{entry['msg']} {entry.get('error', '')}".strip())


@contextmanager
def harmless(what: str) -> Iterator[None]:
    """Turn any fault inside the block into a warning."""
    try:
        yield
    except Exception as error:
        logger.warning("wandb: %s: %s", what, one_line(error))


@contextmanager
def exiting_on_faults() -> Iterator[None]:
    """For a child: end with the cause as the last line, which is the one that the job shows."""
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        print(one_line(error), file=sys.stderr, flush=True)
        os._exit(1)  # wandb's exit handlers would wait for the service that has just failed.


class Child:
    """`python -m ARGUMENTS`, with wandb's files in `folder` and its output in `log`.

    It has no terminal, so it cannot prompt. It has its own session, so it can still close its run
    when the job is interrupted or killed.
    """

    def __init__(self, arguments: list[str], mode: str, folder: Path, log: Path) -> None:
        folder = folder.absolute()
        environment = {k: v for k, v in os.environ.items() if not _FOREIGN.fullmatch(k)}
        environment |= _QUIET | {
            "WANDB_MODE": mode,
            "WANDB_DIR": str(folder),
            "WANDB_DATA_DIR": str(folder),
            "WANDB_CACHE_DIR": str(folder / "cache"),
        }
        self._log, self._unsent = log, b""
        folder.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", *arguments],
                env=environment,
                cwd=folder,  # wandb would add a config-defaults.yaml of the study's folder.
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def send(self, line: str) -> None:
        """Never waits. What the child cannot take yet goes with a later line."""
        assert self._process.stdin is not None
        os.set_blocking(self._process.stdin.fileno(), False)
        self._unsent += f"{line}\n".encode()
        with suppress(OSError):
            self._unsent = self._unsent[os.write(self._process.stdin.fileno(), self._unsent) :]

    def finish(self, timeout: float, message: bytes = b"") -> None:
        """Send a last message and wait for the end. A child that takes too long is killed."""
        try:
            self._process.communicate(self._unsent + message, timeout)
        except subprocess.TimeoutExpired:
            raise LexmapError(
                f"no answer within {timeout:g} s (wandb.timeout); see {self._log}"
            ) from None
        finally:
            self._process.kill()
            self._process.wait()
        if self._process.returncode:
            lines = self._log.read_text(errors="replace").strip().splitlines()
            status = self._process.returncode
            cause = lines[-1] if lines and status > 0 else f"it ended with status {status}"
            raise LexmapError(f"{cause}; see {self._log}")
