"""Making Ctrl-C reach long searches.

Python hears it only in the main thread, and only between calls of compiled code. So a long kernel
runs in another thread and watches a flag, which the waiting thread sets when it is interrupted.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from types import FrameType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Result = TypeVar("Result")
# A kernel's last argument. Once `stop[0]` is set it may return anything, and soon does.
Stop = NDArray[np.bool_]

# So many steps of an inner loop take well under a second, and far longer than starting a thread.
_LONG = 10**8
_NEVER_SET = np.zeros(1, bool)
_CONVERTERS = "numba.core.serialize", "numba.typed", "namedtuple_", "ctypes"


class _Thread(threading.local):
    stop = _NEVER_SET


_thread = _Thread()


@contextmanager
def stoppable_pool(threads: int) -> Iterator[Executor]:
    """Work that is left at the block's end is told to stop, and is not waited for."""
    stop = np.zeros(1, bool)
    pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_thread, "stop", stop))
    try:
        yield pool
    finally:
        stop[0] = True
        pool.shutdown(wait=False, cancel_futures=True)


def check_stop() -> None:
    """For a long loop in Python that may run in such a pool."""
    if _thread.stop[0]:
        raise KeyboardInterrupt


def stoppable(steps: int, kernel: Callable[..., Result], *arguments: Any) -> Result:
    """Call a kernel that takes a `Stop`. `steps` is about the most work that it may have."""
    stop = _thread.stop
    if steps > _LONG and stop is _NEVER_SET:
        with stoppable_pool(1) as pool:
            return pool.submit(lambda: stoppable(steps, kernel, *arguments)).result()
    result = kernel(*arguments, stop)
    if stop[0]:
        raise KeyboardInterrupt
    return result


@contextmanager
def interruptible() -> Iterator[None]:
    """For the library's ways in. It holds Ctrl-C back while Numba converts a kernel's values.

    Numba calls Python for that, and crashes the process if an exception comes of it.
    """
    before = signal.getsignal(signal.SIGINT)
    if not callable(before) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def when_safe(frame: FrameType | None, *_: Any) -> None:
        if _is_converting(frame):
            sys.setprofile(when_safe)  # Python calls this at each further call and return.
            return
        if sys.getprofile() is when_safe:
            sys.setprofile(None)
        before(signal.SIGINT, frame)

    try:
        signal.signal(signal.SIGINT, lambda _, frame: when_safe(frame))
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _is_converting(frame: FrameType | None) -> bool:
    while frame and not frame.f_globals.get("__name__", "").startswith(_CONVERTERS):
        frame = frame.f_back
    return frame is not None
