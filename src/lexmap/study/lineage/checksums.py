"""Checksums of files and of code. Each is computed again only after its file was written to."""

import contextlib
import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath, write_json
from lexmap.revision import Parsed, parsed

CACHE = Path(".snakemake/checksums.json")
# Some file systems date a write no finer, so a second one this soon could leave no trace.
_TICK_NS = 2 * 10**9


def stamp(path: Path) -> list[int]:
    """It changes with any write. `cp -p` can set a file's date, but not its time of change."""
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns]


def files_of(path: StrPath) -> list[Path]:
    """A file, or those in a folder. Hidden ones are Snakemake's, or a file manager's."""
    path = Path(path)
    if not path.is_dir():
        return [path] if path.exists() else []
    inside = (each.relative_to(path) for each in path.rglob("*") if each.is_file())
    return sorted(path / each for each in inside if not any(p[0] == "." for p in each.parts))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Checksums:
    """Losing the `cache` costs only time."""

    def __init__(self, cache: Path = CACHE) -> None:
        self._cache, self._changed = cache, False
        self._known: dict[str, list[Any]] = {}
        with contextlib.suppress(OSError, ValueError):
            self._known = json.loads(cache.read_bytes())

    def of(self, path: StrPath) -> str | None:
        """A file's SHA-256, or one for a whole folder. None if there is neither."""
        path = Path(path)
        if path.is_dir():
            return digest({str(each.relative_to(path)): self.of(each) for each in files_of(path)})
        return self._cached(_sha256, path) if path.exists() else None

    def of_module(self, path: Path) -> Parsed:
        """`lexmap.revision.parsed`."""
        checksum, imports = self._cached(parsed, path)
        return checksum, imports

    def _cached(self, compute: Callable[[Path], Any], path: Path) -> Any:
        key, now = f"{compute.__name__} {path}", stamp(path)
        before, value = self._known.get(key, (None, None))
        if before != now:
            settled = bool(now) and time.time_ns() - now[-1] > _TICK_NS
            try:
                value = compute(path)
            except OSError as error:
                raise LexmapError(f"cannot read {path}: {error.strerror}") from None
            if settled:
                self._known[key], self._changed = [now, value], True
        return value

    def save(self) -> None:
        if self._changed:
            with contextlib.suppress(OSError, LexmapError):
                write_json(self._cache, self._known)
            self._changed = False
