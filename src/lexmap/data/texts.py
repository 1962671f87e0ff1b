"""The lines of a data file: plain, gzipped, or inside an archive, which is never unpacked."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast

from lexmap.config.data import File, Member
from lexmap.data.tsv import read_cells
from lexmap.errors import LexmapError
from lexmap.files import decode_line

Opener = Callable[[], IO[bytes]]

_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
_SHOWN_NAMES = 8


class Text(NamedTuple):
    """`name` is for messages. `lines` can be read once, and opens nothing until then."""

    name: str
    lines: Iterator[str]


@contextmanager
def open_texts(file: File) -> Iterator[list[Text]]:
    """A local file, or the members of a local archive that match, in the order of their names."""
    with ExitStack() as stack:
        if isinstance(file, Member):
            found = _matching(file, _members(str(file.archive), stack))
            openers = {f"{file.archive}:{name}": opener for name, opener in found}
        else:
            openers = {str(file): partial(_open, str(file))}
        yield [Text(name, _lines(name, opener)) for name, opener in openers.items()]


def numbered_rows(file: File) -> Iterator[tuple[str, list[str]]]:
    """The cells of each line, after the words that locate it in a message."""
    with open_texts(file) as texts:
        for name, lines in texts:
            for number, cells in enumerate(read_cells(lines), 1):
                yield f"{name}, line {number}", cells


def _open(path: str) -> IO[bytes]:
    return Path(path).open("rb")


def _members(path: str, stack: ExitStack) -> dict[str, Opener]:
    """The archive's regular files. Links are left out, so nothing else is ever read."""
    try:
        with _open(path) as file:
            zipped = file.read(2) == b"PK"
        if zipped:
            folder = stack.enter_context(zipfile.ZipFile(path))
            entries = (entry for entry in folder.infolist() if not entry.is_dir())
            return {entry.filename: partial(folder.open, entry) for entry in entries}
        tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
        return {e.name: cast(Opener, partial(tar.extractfile, e)) for e in tar if e.isfile()}
    except (*_DAMAGE, gzip.BadGzipFile):
        raise LexmapError(f"{path}: not a tar or zip archive, or a damaged one") from None
    except OSError as error:
        raise LexmapError(f"{path}: {error.strerror or error}") from None


def _matching(file: Member, members: dict[str, Opener]) -> list[tuple[str, Opener]]:
    """As in a shell, a wildcard matches neither a slash nor a leading dot."""
    wanted = PurePosixPath(file.member).parts

    def matches(name: str) -> bool:
        parts = PurePosixPath(name).parts
        return parts == wanted or (
            len(parts) == len(wanted)
            and all(map(fnmatchcase, parts, wanted))
            and not any(part.startswith(".") for part in parts)
        )

    names = sorted(members)
    if found := [(name, members[name]) for name in names if matches(name)]:
        return found
    more = f" and {len(names) - _SHOWN_NAMES} more" if len(names) > _SHOWN_NAMES else ""
    held = ", ".join(names[:_SHOWN_NAMES]) + more or "no file"
    raise LexmapError(f"{file.archive} has no member {file.member}; it holds {held}")


def _lines(name: str, opener: Opener) -> Iterator[str]:
    """Only LF ends a line, as in `files.read_lines`."""
    number = 1
    try:
        with opener() as file:
            zipped = cast(gzip.GzipFile, file).peek(2).startswith(b"\x1f\x8b")
            for raw in cast(IO[bytes], gzip.open(file)) if zipped else file:  # noqa: SIM115
                # Past the first line, NUL is a web corpus's noise and no sign of binary data.
                yield decode_line(_checked_start(raw) if number == 1 else raw.replace(b"\0", b" "))
                number += 1
    except LexmapError as error:
        raise LexmapError(f"{name}, line {number}: {error}") from None
    except (*_DAMAGE, gzip.BadGzipFile) as error:
        raise LexmapError(f"{name}, line {number}: damaged compressed data ({error})") from None
    except OSError as error:
        raise LexmapError(f"{name}: {error.strerror or error}") from None
    except RuntimeError as error:  # zipfile's word for a password or an unknown method.
        raise LexmapError(f"{name}: {error}") from None
    if number == 1:
        raise LexmapError(f"{name}: this file is empty")


def _checked_start(raw: bytes) -> bytes:
    if raw.startswith(b"PK\x03\x04") or raw[257:263] in (b"ustar\0", b"ustar "):
        raise LexmapError("this is an archive; name a file in it with `archive` and `member`")
    if not raw.endswith(b"\n") and b"\r" in raw.rstrip():
        raise LexmapError("lines end in CR alone; save the file with LF or CRLF")
    return raw
