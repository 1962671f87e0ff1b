"""Noticing in time that a job is about to be ended."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from types import FrameType

from lexmap.errors import LexmapError

# Slurm's own warning, TERM, leaves only 30 seconds by default, so stop earlier than that.
_MARGIN_SECONDS, _MARGIN_SHARE = 300, 0.2


class Interrupted(LexmapError):
    """The training saved its state and stopped. Running it again goes on from there."""


def deadline() -> float:
    """When a job that starts now should have saved, by `time.time`. Outside Slurm, never."""
    end = float(os.environ.get("SLURM_JOB_END_TIME", "inf"))
    return end - min(_MARGIN_SECONDS, _MARGIN_SHARE * (end - time.time()))


@contextlib.contextmanager
def watching() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether to stop: after a signal, or near Slurm's time limit."""
    asked, end = threading.Event(), deadline()

    def note(number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1] if in_main_thread else []
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield lambda: asked.is_set() or time.time() > end
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
