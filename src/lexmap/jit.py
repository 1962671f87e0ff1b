"""How loops are compiled: with Numba, cached on disk, and free of the interpreter lock."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from lexmap.revision import revision

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNEL_SOURCES = revision("jit.py", "constraints", "lattice", "search")


def compiled(function: Function) -> Function:
    try:
        kernel = numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:  # Numba found no folder that it may write to.
        return cast(Function, numba.njit(nogil=True)(function))
    # Numba dates a cached kernel by its own file alone, though it holds the kernels that it calls.
    with contextlib.suppress(AttributeError):
        kernel._cache._cache_file._source_stamp = _KERNEL_SOURCES
    return cast(Function, kernel)
