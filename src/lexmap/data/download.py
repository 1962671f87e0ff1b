"""Fetching a file by URL and checksum, from a local mirror if there is one."""

import base64
import hashlib
import http.client
import logging
import os
import shutil
import time
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from lexmap.data.settings import Download
from lexmap.errors import LexmapError, is_full_disk
from lexmap.io.files import replacing

MIRROR_VARIABLE = "LEXMAP_DATA_MIRROR"
_TIMEOUT = 60
_BUSY = (http.HTTPStatus.REQUEST_TIMEOUT, http.HTTPStatus.TOO_MANY_REQUESTS)
_BROKEN = "the transfer broke off"
_log = logging.getLogger(__name__)


def fetch(file: Download, path: Path, waits: tuple[float, ...] = (1, 5, 30, 120)) -> None:
    """Put the file at `path`. A broken transfer goes on where it stopped, also in a later call.

    It gives up when it has come no further after each of `waits`, which are seconds.
    """
    try:
        if mirrored := find_in_mirror(file):
            with replacing(path) as scratch:
                shutil.copyfile(mirrored, scratch)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
    except LexmapError:
        raise
    except OSError as error:
        raise LexmapError(f"{error.filename or path}: {error.strerror}") from None

    partial = path.with_name(f"{path.name}.partial")
    # What an earlier call left may be part of something else, such as a proxy's error page.
    for _ in range(2 if partial.exists() else 1):
        _transfer_with_retries(file, partial, waits)
        found = sha256(partial)
        if found == file.sha256:
            partial.replace(path)
            return
        partial.unlink()
    raise LexmapError(f"{file} has sha256 {found}, but the config expects {file.sha256}")


def _transfer_with_retries(file: Download, partial: Path, waits: tuple[float, ...]) -> None:
    furthest, failures = _size(partial), 0
    while True:
        try:
            return _transfer(file, partial)
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause, final = _cause(error), _refused(error) or file.url.startswith("file:")
            if is_full_disk(error) or getattr(error, "filename", None) == str(partial):
                advice = "; free some space and run again" if is_full_disk(error) else ""
                cause, final = f"{partial}: {cause}{advice}", True
        # Out here, so that what is raised does not carry the first error, which knows the URL.
        if _size(partial) > furthest:
            furthest, failures = _size(partial), 0
        if final:
            raise LexmapError(f"could not download {file}: {cause}")
        if failures == len(waits):
            raise LexmapError(
                f"could not download {file}: {cause}. Without internet, put the file in a "
                f"folder and name that folder in {MIRROR_VARIABLE}"
            )
        _log.warning("lexmap: %s: %s; trying again in %g s", file, cause, waits[failures])
        time.sleep(waits[failures])
        failures += 1


def _cause(error: object) -> str:
    """Never in the words of urllib or of the server, which may repeat the URL."""
    if isinstance(error, urllib.error.HTTPError):
        return f"HTTP {error.code} {http.client.responses.get(error.code, '')}".strip()
    if isinstance(error, urllib.error.URLError):
        return _cause(error.reason)
    if isinstance(error, OSError):
        return error.strerror or ("no answer" if isinstance(error, TimeoutError) else _BROKEN)
    if isinstance(error, ValueError | http.client.InvalidURL | str):
        return "the URL is not valid; write a space or a letter beyond ASCII with %, as in %20"
    return _BROKEN


def _refused(error: object) -> bool:
    """Whether asking again cannot help."""
    if isinstance(error, urllib.error.HTTPError):
        return error.code < 500 and error.code not in _BUSY
    if isinstance(error, urllib.error.URLError):
        return _refused(error.reason)
    # A certificate that fails is a ValueError too.
    return isinstance(error, ValueError | http.client.InvalidURL | str)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def find_in_mirror(file: Download) -> Path | None:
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


def _request(file: Download) -> urllib.request.Request:
    """A user and password in the URL are sent to its host, and not on to where that redirects."""
    parts = urlsplit(file.url)
    request = urllib.request.Request(f"{file}?{parts.query}" if parts.query else str(file))
    if parts.username is not None:
        login = base64.b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}"))
        request.add_unredirected_header("Authorization", f"Basic {login.decode()}")
    return request


def _transfer(download: Download, partial: Path) -> None:
    request = _request(download)
    if have := _size(partial):
        request.add_header("Range", f"bytes={have}-")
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
