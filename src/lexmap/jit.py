"""How loops are compiled: with Numba, cached on disk, and free of the interpreter lock."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import typeof_impl

from lexmap.revision import module_revision

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)


def compiled(function: Function, **options: Any) -> Function:
    # Numba dates a cached kernel by its own file alone, though it holds the kernels that it calls
    # and the types that it takes. Cache files go by this name, so new sources get new files.
    function.__qualname__ += f"_{module_revision(function.__module__)}"
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # Numba found no folder that it may write to.
        return cast(Function, numba.njit(nogil=True, **options)(function))


def vectorized(function: Function) -> Function:
    """`compiled`, with leave to add up floats in any order."""
    return compiled(function, fastmath={"reassoc", "contract"})


def fixed_types(record: Class) -> Class:
    """Promise that a named tuple's fields always have the same types.

    Numba otherwise works them out at each call, which can take longer than the call itself.
    """
    known: list[Any] = []

    @typeof_impl.register(record)
    def _type_of(value: Any, context: Any) -> Any:
        if not known:
            known.append(typeof_impl.dispatch(tuple)(value, context))
        return known[0]

    return record
