"""How loops are compiled: with Numba, cached on disk, and free of the interpreter lock."""

import contextlib
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.serialize import dumps

from lexmap.revision import revision

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_FIXED: dict[type, Any] = {}  # See `fixed_types`.


def compiled(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    options |= {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}
    kernel = _Kernel(function, targetoptions=options)
    kernel.inner = _Inner(function, targetoptions=options | {"no_cpython_wrapper": True})
    with contextlib.suppress(RuntimeError):  # Numba found no folder that it may write to.
        kernel._cache = cache = FunctionCache(function)
        cache._cache_file = _Files(Path(cache.cache_path), function)
    return cast(Function, kernel)


def vectorized(function: Function) -> Function:
    """`compiled`, with leave to add up floats in any order."""
    return compiled(function, fastmath={"reassoc", "contract"})


class _Kernel(CPUDispatcher):
    """What Python calls. Other kernels call a twin that takes no Python objects, as the code that
    unpacks those can take longer to compile than the kernel."""

    inner: "_Inner"

    @property
    def _numba_type_(self) -> Any:
        return self.inner._numba_type_

    def typeof_pyval(self, value: Any) -> Any:
        record = type(value)
        if record not in _FIXED:
            return super().typeof_pyval(value)
        if _FIXED[record] is None:
            _FIXED[record] = super().typeof_pyval(value)
        return _FIXED[record]


class _Inner(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile another copy for each constant that a caller passes."""
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)


class _Files:
    """One cache file for each kernel, source, signature and processor.

    Numba's own store numbers its files in an index, so jobs that compile at the same time can
    overwrite one signature's code with another's. And it dates a kernel by its own file alone,
    though the kernel holds those that it calls.
    """

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder, self._function = folder, function
        self._revision = revision(function.__module__)  # The files may change after import.

    def _path(self, key: Any) -> Path:
        module, name = self._function.__module__, self._function.__name__
        parts = key, numba.__version__, sys.implementation.cache_tag, self._revision
        digest = hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
        return self._folder / f"{module.rpartition('.')[2]}.{name}.{digest}.nbc"

    def load(self, key: Any) -> Any:
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(self._path(key).read_bytes())
        return None

    def save(self, key: Any, data: Any) -> None:
        scratch = self._folder / f"{uuid.uuid4().hex}.part"  # Jobs on other nodes may share a pid.
        try:
            scratch.write_bytes(dumps(data))
            scratch.replace(self._path(key))
        except OSError:  # As on a full disk. The kernel is only compiled again next time.
            with contextlib.suppress(OSError):
                scratch.unlink()


def fixed_types(record: Class) -> Class:
    """Promise that a named tuple's fields always have the same types.

    Numba otherwise works them out at each call, which can take longer than the call itself.
    """
    _FIXED[record] = None
    return record
