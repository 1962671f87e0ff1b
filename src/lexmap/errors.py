"""The errors that lexmap raises on purpose. Each message is one line that a user can act on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class LexmapError(ValueError):
    """Bad input, settings or files."""


class Infeasible(LexmapError):
    """No output can meet the constraints."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For programs: end with the error's message, and without a traceback."""
    try:
        yield
    except LexmapError as error:
        sys.exit(f"lexmap: {error}")
