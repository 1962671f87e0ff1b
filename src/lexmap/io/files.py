"""Reading and writing text files, the same way at every stage."""

import codecs
import gzip
import json
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

from lexmap.errors import LexmapError

StrPath = str | os.PathLike[str]

_GZIP_MAGIC = b"\x1f\x8b"
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode_line(raw: bytes) -> str:
    """One line of UTF-8 as text, without its line ending or a byte order mark."""
    if raw.startswith(_UTF16_MARKS) or b"\0" in raw:
        raise LexmapError("this is UTF-16 or binary data; save it as UTF-8")
    try:
        text = raw.decode()
    except UnicodeDecodeError as error:
        raise LexmapError(
            f"invalid UTF-8 (0x{raw[error.start]:02x} at byte {error.start + 1}); save it as UTF-8"
        ) from None
    return text.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")


def read_lines(path: StrPath) -> Iterator[str]:
    """The lines of a UTF-8 file, plain or gzipped.

    Only LF ends a line. A lone CR, U+0085 or U+2028 stays inside its line, because splitting
    there would shift one side of a parallel corpus against the other.
    """
    number = 1
    try:
        with Path(path).open("rb") as file:
            zipped = file.peek(2).startswith(_GZIP_MAGIC)
            for raw in cast(BinaryIO, gzip.open(file)) if zipped else file:  # noqa: SIM115
                yield decode_line(raw)
                number += 1
    except LexmapError as error:
        raise LexmapError(f"{path}, line {number}: {error}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise LexmapError(f"{path}, line {number}: damaged gzip data ({error})") from None
    except OSError as error:
        raise LexmapError(f"{path}: {error.strerror}") from None


def read_jsonl(path: StrPath) -> Iterator[tuple[int, Any]]:
    """Each value of a JSON Lines file, with its line number."""
    for number, line in enumerate(read_lines(path), 1):
        try:
            yield number, json.loads(line)
        except json.JSONDecodeError as error:
            raise LexmapError(f"{path}, line {number}: not JSON ({error.msg})") from None


def read_json(path: StrPath) -> Any:
    try:
        return json.loads("\n".join(read_lines(path)))
    except json.JSONDecodeError as error:
        raise LexmapError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path, for a file or a folder, that becomes `path` only if the block succeeds."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    scratch = final.with_name(f".{final.name}.{os.getpid()}.part")
    try:
        yield scratch
        if scratch.is_dir() and final.is_dir():
            shutil.rmtree(final)
        scratch.replace(final)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def json_line(value: Any) -> str:
    """JSON on one line, even for readers that also split at Unicode line separators."""
    line = json.dumps(value, ensure_ascii=False)
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


def write_jsonl(path: StrPath, values: Iterable[Any]) -> None:
    write_lines(path, map(json_line, values))


def write_json(path: StrPath, value: Any) -> None:
    write_lines(path, [json.dumps(value, ensure_ascii=False, indent=1)])


def check_version(found: object, newest: int, where: str) -> None:
    """Refuse stored data whose format this release does not know."""
    if not isinstance(found, int) or found < 1:
        raise LexmapError(f"{where}: no format version; lexmap did not write this")
    if found > newest:
        raise LexmapError(
            f"{where}: format version {found} is newer than this lexmap reads ({newest}); "
            "upgrade lexmap"
        )
