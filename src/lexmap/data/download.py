"""Fetching a file by URL and checksum, from a local mirror if there is one."""

import hashlib
import http.client
import os
import shutil
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from lexmap.config.data import Download
from lexmap.errors import LexmapError
from lexmap.files import replacing

MIRROR_VARIABLE = "LEXMAP_DATA_MIRROR"
_TIMEOUT = 60


def fetch(file: Download, path: Path, waits: tuple[float, ...] = (1, 5, 30)) -> None:
    """Put the file at `path`. A broken transfer goes on where it stopped, after each of `waits`."""
    mirrored = _find_in_mirror(file)
    if mirrored is not None:
        with replacing(path) as scratch:
            shutil.copyfile(mirrored, scratch)
        return

    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    for wait in (*waits, None):
        try:
            _transfer(file.url, partial)
            break
        except (OSError, http.client.HTTPException) as error:
            refused = isinstance(error, urllib.error.HTTPError) and error.code in range(400, 429)
            if wait is None or refused:
                raise LexmapError(
                    f"could not download {file.url}: {error}. Without internet, put the file in a "
                    f"folder and name that folder in {MIRROR_VARIABLE}"
                ) from None
            time.sleep(wait)
    found = sha256(partial)
    if found != file.sha256:
        partial.unlink()
        raise LexmapError(f"{file.url} has sha256 {found}, but the config expects {file.sha256}")
    partial.replace(path)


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
        for path in Path(mirror).rglob("*")
        if path.is_file() and file.bytes in (None, path.stat().st_size)
    ]
    candidates.sort(key=lambda path: (path.name != name, path.stat().st_size))
    return next((path for path in candidates if sha256(path) == file.sha256), None)


def _transfer(url: str, partial: Path) -> None:
    have = partial.stat().st_size if partial.exists() else 0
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
