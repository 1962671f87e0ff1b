"""Bytes to lines of text. Only LF ends a line, unless most of a file's first lines end in CR.

A lone CR, U+0085 or U+2028 stays inside its line, because splitting there would shift one side of
a parallel corpus against the other.
"""

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.kinds import packing_of

StrPath = str | os.PathLike[str]
Opener = Callable[[], IO[bytes]]
Line = str | LexmapError
# The line on which a row starts, and its cells or what is wrong with it.
Row = tuple[int, list[str] | LexmapError]

DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
)
MAX_LINE = 10_000_000  # Characters.
GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_UNPACK: dict[str | None, Callable[..., Any]] = {
    "gzip": gzip.open,
    "xz": lzma.open,
    "bzip2": bz2.open,
}
_CHUNK = 2**18
_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE
_KEEP = "lexmap.keep"  # As surrogateescape, which keeps only the bytes above 127.
_KEPT = re.compile("[\ud800-\udfff]")
# Among all that chardet knows, a short file would often fit one that nobody saves in.
_CODE_PAGES = (
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp850 cp874 cp932 cp949 big5hkscs "
    "gb18030 iso8859-2 mac-roman"
)
# The commoner code page wins a near tie. Else `it’s` would be Mac Roman's `itís`.
_PRIOR = {"Windows-1252": 0.005, "ISO-8859-2": -0.002, "MacRoman": -0.02}
_PRIOR |= dict.fromkeys(["cp850", "Windows-1257"], -0.015)
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_LONE_RETURN = re.compile(r"\r[^\r\n]")
# A declaration of UTF-8 or UTF-16 is often left over from before the file was saved again.
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf)([\w-]+)""", re.IGNORECASE)


def _keep(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_KEEP, _keep)


def _encoding_of(sample: bytes) -> str:
    """UTF-8 if that fits half of the lines beyond ASCII, so that a damaged line costs no other."""
    lines = [line for line in sample.splitlines() if not line.isascii()]
    others = [line for line in lines if not _is_text(line.decode(errors=_KEEP))]
    if 2 * len(others) <= len(lines):
        return "utf-8"
    import chardet

    # A few plain lines help to tell the language, and many would drown the others.
    plain = [line for line in sample.splitlines() if line.isascii()][:30]
    found = chardet.detect_all(
        b"\n".join(plain + others), ignore_threshold=True, include_encodings=_CODE_PAGES.split()
    )
    best = max(found, key=lambda f: f["confidence"] + _PRIOR.get(f["encoding"] or "", 0))
    return best["encoding"] or "utf-8"


class LineDecoder:
    """Takes bytes as they arrive, and gives each whole line or what is wrong with it.

    A byte order mark names the encoding, or else `dialect` does, or else chardet.
    In `live` input, the first LF need not be the last though nothing follows it yet.
    """

    def __init__(self, dialect: Dialect, longest: int | None = None, live: bool = True) -> None:
        self._encoding, self._longest, self._live = dialect.encoding, longest, live
        self._note, option = dialect.note, dialect.option("encoding")
        self._advice = "save it as UTF-8" + (option and f", or name its encoding with {option}")
        self._decoder: codecs.IncrementalDecoder | None = None
        self._undecided = b""
        self._start: str | None = ""  # Until it shows what ends a line.
        self._returns: io.IncrementalNewlineDecoder | None = None
        self._parts: list[str] = []  # Of the line that has not ended yet.
        self._length = self._count = 0
        self._detected = False

    def feed(self, chunk: bytes) -> list[Line]:
        """An empty chunk ends the file. Raises if the first line shows that this is no text."""
        final = not chunk
        head, end, rest = self._with_lf(self._decode(chunk, final), final).rpartition("\n")
        lines = self._lines(self._take() + head + end) if end else []
        if rest and (self._longest is None or self._length <= self._longest):
            self._parts.append(rest)
            self._length += len(rest)
        if final and (last := self._take()).strip("\ufeff"):
            lines += self._lines(last + "\n")
        return lines

    def unfinished(self) -> Line:
        """Takes away what there is of the next line, if that is much."""
        return self._checked(self._take()) if self._length > _CHUNK else ""

    def _with_lf(self, text: str, final: bool) -> str:
        if self._start is not None:
            self._start += text
            if not final and "\n" not in text and len(self._start) < 2**16:
                return ""
            text, self._start = self._start, None
            feeds = (text if self._live else text.rstrip("\r\n")).count("\n")
            if len(_LONE_RETURN.findall(text)) > 2 * feeds:
                self._returns = io.IncrementalNewlineDecoder(None, translate=True)
        return self._returns.decode(text, final) if self._returns else text

    def _decode(self, chunk: bytes, final: bool) -> str:
        if self._decoder is None:
            chunk, self._undecided = self._undecided + chunk, b""
            if self._start == "" and (packing := packing_of(chunk)):
                raise LexmapError(f"this is {packing} data; unpack it, or save it as text")
            if not self._encoding and chunk.isascii() and chunk.strip(b"\0"):
                return chunk.decode()
            beyond = _BEYOND_ASCII.search(chunk)
            if not final and chunk.find(b"\n", beyond.end() if beyond else 0) < 0 < 2**16 - len(
                chunk
            ):
                self._undecided = chunk  # Until that line is whole.
                return ""
            if chunk.startswith(_MARKS) and self._start == "":
                self._encoding = json.detect_encoding(chunk)
            elif not self._encoding:
                whole = chunk if final else chunk[: chunk.rfind(b"\n") + 1]
                self._encoding = _encoding_of(whole if not whole.isascii() else chunk)
                self._detected = self._encoding != "utf-8"
            self._note("encoding", self._encoding)
            self._decoder = codecs.getincrementaldecoder(self._encoding)(_KEEP)
        try:
            return self._decoder.decode(chunk, final)
        except UnicodeError:  # Only `utf-16` and `utf-32` get past the error handler.
            raise LexmapError(f"no byte order mark; try {self._encoding}-le") from None

    def _take(self) -> str:
        text, self._parts, self._length = "".join(self._parts), [], 0
        return text

    def _lines(self, text: str) -> list[Line]:
        # Where files were joined, a byte order mark may start any line.
        text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        found = text.replace("\r\n", "\n").split("\n")[:-1]
        if not self._count and 4 * found[0].count("\0") > len(found[0]):
            raise LexmapError(f"this is UTF-16 or binary data; {self._advice}")
        self._count += len(found)
        sound = text.isascii() or (not self._detected and _is_text(text))
        if sound and len(text) <= (self._longest or len(text)):
            return [*found]
        return list(map(self._checked, found))

    def _checked(self, line: str) -> Line:
        name = (self._encoding or "utf-8").upper().removesuffix("-SIG")
        if self._longest is not None and len(line) > self._longest:
            return LexmapError(f"this line is too long; the limit is {self._longest:,} characters")
        if self._detected and not line.isascii():
            raw = line.encode(name, "replace")
            other = raw.decode(errors=_KEEP)
            # One character of two bytes is often valid UTF-8 by chance.
            if _is_text(other + line) and (len(raw) == len(line) or len(raw) > len(other) + 3):
                return LexmapError(f"this line is UTF-8, but others are {name}; {self._advice}")
        if bad := _KEPT.search(line):
            byte, place = ord(bad[0]) & 0xFF, bad.start() + 1
            return LexmapError(
                f"invalid {name} (0x{byte:02x} at character {place}); {self._advice}"
            )
        return line


def _is_text(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def opener_of(path: StrPath) -> Opener:
    return cast(Opener, partial(Path(path).open, "rb"))


@contextmanager
def opened(name: str, opener: Opener) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if they are compressed. A failure to read them names the file."""
    try:
        with opener() as file:
            unpack = _UNPACK.get(packing_of(start_of(file)))
            yield unpack(file) if unpack else file
    except DAMAGE as error:
        raise LexmapError(f"{name}: damaged compressed data ({error})") from None
    except OSError as error:
        raise LexmapError(f"{name}: {error.strerror or error}") from None
    except RuntimeError as error:  # zipfile's word for a password or an unknown method.
        raise LexmapError(f"{name}: {error}") from None


def start_of(file: IO[bytes]) -> bytes:
    """The first bytes, which stay unread."""
    return cast(gzip.GzipFile, file).peek(512)


def is_archive(start: bytes) -> bool:
    return start.startswith(ZIP) or start[257:263] in (b"ustar\0", b"ustar ")


def as_declared(file: IO[bytes], name: str, dialect: Dialect) -> Dialect:
    """With the encoding that an XML file declares, unless the user named one."""
    if dialect.encoding or not (declared := _DECLARED.match(start_of(file))):
        return dialect
    try:
        return replace(dialect, encoding=declared[1].decode())
    except LexmapError as error:
        raise LexmapError(f"{name}, line 1: {error}") from None


def lines_or_faults(
    file: IO[bytes], name: str, dialect: Dialect, longest: int | None = None
) -> Iterator[Line]:
    for lines in _decoded(file, name, LineDecoder(dialect, longest, live=False)):
        yield from lines


def text_pieces(file: IO[bytes], name: str, dialect: Dialect) -> Iterator[str]:
    """The text in pieces of bounded size, even if it is all one line."""
    decoder, first = LineDecoder(dialect, live=False), 1
    for lines in _decoded(file, name, decoder):
        yield "\n".join(only_text([*lines, decoder.unfinished()], name, first))
        first += len(lines)


def _decoded(file: IO[bytes], name: str, decoder: LineDecoder) -> Iterator[list[Line]]:
    while True:
        chunk = file.read(_CHUNK)
        try:
            lines = decoder.feed(chunk)
        except LexmapError as error:
            raise LexmapError(f"{name}, line 1: {error}") from None
        yield lines
        if not chunk:
            return


def text_lines(file: IO[bytes], name: str, dialect: Dialect) -> Iterator[str]:
    return only_text(lines_or_faults(file, name, dialect), name)


def only_text(lines: Iterable[Line], name: str, first: int = 1) -> Iterator[str]:
    """Stops at the first line that is not text."""
    for number, line in enumerate(lines, first):
        if not isinstance(line, str):
            raise LexmapError(f"{name}, line {number}: {line}")
        yield line
