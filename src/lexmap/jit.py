"""How loops are compiled: with Numba, cached on disk, and free of the interpreter lock."""

import contextlib
import fcntl
import inspect
import logging
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.registry import CPUDispatcher

from lexmap.revision import revision, verbatim

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_FIXED: dict[type, Any] = {}  # See `fixed_types`.


def compiled(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    options |= {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}
    kernel = _Kernel(function, targetoptions=options)
    kernel.inner = _Inner(function, targetoptions=options | {"no_cpython_wrapper": True})
    if folder := _cache_folder(function):
        kernel.lock = folder / f"{function.__name__}.lock"
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        kernel.enable_caching()
        numba.config.CACHE_DIR = before
    return cast(Function, kernel)


def _cache_folder(function: Callable[..., Any]) -> Path | None:
    """Numba dates a kernel by its own file alone, though the kernel holds those that it calls. So
    each revision of a module, with its imports, gets a folder."""
    users = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lexmap")
    beside = Path(inspect.getfile(function)).with_name("__pycache__")
    for root in filter(None, [numba.config.CACHE_DIR, beside, users]):
        folder = Path(root, f"numba-{revision(function.__module__, read=verbatim)}")
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return None


def vectorized(function: Function) -> Function:
    """`compiled`, with leave to add up floats in any order."""
    return compiled(function, fastmath={"reassoc", "contract"})


class _Notice(event.Listener):
    """Says once, in a job's log and on a terminal, why nothing seems to happen."""

    given = False

    def on_start(self, _: Any) -> None:
        if not _Notice.given:
            _Notice.given, text = True, "compiling loops, which is needed only once"
            logging.getLogger("lexmap").info(text)
            if sys.stderr and sys.stderr.isatty():
                print(f"lexmap: {text}", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        pass


class _Kernel(CPUDispatcher):
    """What Python calls. Other kernels call a twin that takes no Python objects, as the code that
    unpacks those can take longer to compile than the kernel."""

    inner: "_Inner"
    lock: Path | str = ""

    def compile(self, signature: Any) -> Any:
        """Jobs take turns. Two that add to a kernel's index at once could swap their signatures."""
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(stack.enter_context(Path(self.lock).open("a")), fcntl.LOCK_EX)
            stack.enter_context(event.install_listener("numba:compile", _Notice()))
            try:
                return super().compile(signature)
            except (EOFError, pickle.UnpicklingError):
                self.recompile()  # That empties the damaged cache.
            except OSError:  # As on a full disk. It was compiled, and only not saved.
                pass
            return super().compile(signature)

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


def fixed_types(record: Class) -> Class:
    """Promise that a named tuple's fields always have the same types.

    Numba otherwise works them out at each call, which can take longer than the call itself.
    """
    _FIXED[record] = None
    return record
