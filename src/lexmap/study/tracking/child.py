"""Running wandb in a child process, which may fail or hang without taking a job with it."""

import logging
import os
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lexmap.errors import LexmapError
from lexmap.study.config.tracking import Tracking

logger = logging.getLogger("lexmap.study.tracking")

_MODES = ("disabled", "offline", "online")
# These would make our runs part of some other run, sweep or service.
_FOREIGN = (
    "WANDB_CONFIG_PATHS",
    "WANDB_DISABLED",
    "WANDB_FORK_FROM",
    "WANDB_LAUNCH",
    "WANDB_RESUME",
    "WANDB_RESUME_FROM",
    "WANDB_RUN_ID",
    "WANDB_SERVICE",
    "WANDB_SWEEP_ID",
)
# No crash reports, and no probing of the machine or of a cloud's metadata service.
_QUIET = {
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_CONSOLE": "off",
    "WANDB_DISABLE_CODE": "true",
    "WANDB_X_DISABLE_STATS": "true",
    "WANDB_X_DISABLE_META": "true",
    "WANDB_X_DISABLE_MACHINE_INFO": "true",
}


def mode_of(settings: Tracking) -> str:
    """The config's mode. `WANDB_MODE` can hold it back, but never takes a study online."""
    outside = os.environ.get("WANDB_MODE", "").replace("dryrun", "offline")
    return min(settings.mode, outside if outside in _MODES else "online", key=_MODES.index)


def one_line(error: BaseException) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, LexmapError) else f"{type(error).__name__}: {text}"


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
        environment = {key: value for key, value in os.environ.items() if key not in _FOREIGN}
        environment |= _QUIET | {
            "WANDB_MODE": mode,
            "WANDB_DIR": str(folder),
            "WANDB_DATA_DIR": str(folder),
            "WANDB_CACHE_DIR": str(folder / "cache"),
        }
        self._log = log
        folder.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", *arguments],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def send(self, line: str) -> None:
        """Never waits. If the child has stopped reading, the line is lost."""
        assert self._process.stdin is not None
        os.set_blocking(self._process.stdin.fileno(), False)
        with suppress(OSError):
            os.write(self._process.stdin.fileno(), f"{line}\n".encode())

    def finish(self, timeout: float, message: bytes = b"") -> None:
        """Send a last message and wait for the end. A child that takes too long is killed."""
        try:
            self._process.communicate(message, timeout)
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
