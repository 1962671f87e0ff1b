"""Fetching a file by URL and checksum, from a local mirror if there is one."""

import errno
import hashlib
import http.client
import os
import shutil
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from lexmap.data.settings import Download
from lexmap.errors import LexmapError
from lexmap.io.files import replacing

MIRROR_VARIABLE = "LEXMAP_DATA_MIRROR"
_TIMEOUT = 60
_BUSY = (http.HTTPStatus.REQUEST_TIMEOUT, http.HTTPStatus.TOO_MANY_REQUESTS)


def fetch(file: Download, path: Path, waits: tuple[float, ...] = (1, 5, 30, 120)) -> None:
    """Put the file at `path`. A broken transfer goes on where it stopped, also in a later call.

    It gives up when it has come no further after each of `waits`, which are seconds.
    """
    try:
        if mirrored := _find_in_mirror(file):
            with replacing(path) as scratch:
                shutil.copyfile(mirrored, scratch)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LexmapError(f"{error.filename or path}: {error.strerror}") from None

    partial = path.with_name(f"{path.name}.partial")
    # What an earlier call left may be part of something else, such as a proxy's error page.
    for _ in range(2 if partial.exists() else 1):
        _transfer_with_retries(file.url, partial, waits)
        found = sha256(partial)
        if found == file.sha256:
            partial.replace(path)
            return
        partial.unlink()
    raise LexmapError(f"{file.url} has sha256 {found}, but the config expects {file.sha256}")


def _transfer_with_retries(url: str, partial: Path, waits: tuple[float, ...]) -> None:
    furthest, failures = _size(partial), 0
    while True:
        try:
            return _transfer(url, partial)
        except (OSError, http.client.HTTPException) as error:
            if _size(partial) > furthest:
                furthest, failures = _size(partial), 0
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise LexmapError(f"{partial}: {error}; free some space and run again") from None
            if failures == len(waits) or _refused(error):
                raise LexmapError(
                    f"could not download {url}: {error}. Without internet, put the file in a "
                    f"folder and name that folder in {MIRROR_VARIABLE}"
                ) from None
        time.sleep(waits[failures])
        failures += 1


def _refused(error: Exception) -> bool:
    """Whether asking again cannot help."""
    return (
        isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code not in _BUSY
    )


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _find_in_mirror(file: Download) -> Path | None:
    """The mirror's file with this checksum, whatever its name and wherever it lies."""
    mirror = os.environ.get(MIRROR_VARIABLE)
    if not mirror:
        return None
    if not Path(mirror).is_dir():
        raise LexmapError(f"{MIRROR_VARIABLE} names {mirror}, which is not a folder")
    name = Path(urlsplit(file.url).path).name
    candidates = [
        path
        for folder, _, names in os.walk(mirror, followlinks=True)
        for path in (Path(folder, each) for each in names)
        if path.is_file() and file.bytes in (None, path.stat().st_size)
    ]
    candidates.sort(key=lambda path: (path.name != name, path.stat().st_size))
    return next((path for path in candidates if sha256(path) == file.sha256), None)


def _transfer(url: str, partial: Path) -> None:
    have = _size(partial)
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        response = urllib.request.urlopen(request, timeout=_TIMEOUT)
    except urllib.error.HTTPError as error:
        if error.code == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # Nothing is missing; the checksum decides whether that is true.
        raise
    resumed = response.status == http.HTTPStatus.PARTIAL_CONTENT
    with response, partial.open("ab" if resumed else "wb") as file:
        start = file.tell()
        shutil.copyfileobj(response, file)
        if file.tell() - start < int(response.headers.get("Content-Length", 0)):
            raise ConnectionError("the connection closed early")
