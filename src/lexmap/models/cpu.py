"""Settings for the whole process that make a CPU faster. The public interface applies none."""

import contextlib
import ctypes
import functools
import os
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@functools.cache
def tune_process() -> None:
    # oneDNN compiles a kernel for each shape, and by default keeps fewer than an epoch needs.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "4096")
    # glibc would return each large tensor to the system, and fault the next one in page by page.
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # Other C libraries have no mallopt.
            mallopt = ctypes.CDLL(None).mallopt
            mallopt(_M_MMAP_THRESHOLD, 2**25)
            mallopt(_M_TRIM_THRESHOLD, 2**30)
