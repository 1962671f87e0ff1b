"""Bytes to lines of text. Only LF ends a line, unless a file has no LF at all.

A lone CR, U+0085 or U+2028 stays inside its line, because splitting there would shift one side of
a parallel corpus against the other.
"""

import codecs
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

from lexmap.errors import LexmapError
from lexmap.io.files import StrPath
from lexmap.io.saved import Saved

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
GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # It starts as the mark of UTF-16 does, so it comes first.
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_PROOF = 20  # After so many lines of Western text, an odd one is taken to be Western too.
_KEEP = "lexmap.keep"  # As surrogateescape, which keeps only the bytes above 127.
_KEPT = re.compile("[\ud800-\udfff]")
# What Western text does not hold, and GBK, Cyrillic, Mac Roman or noise read as Windows-1252 does.
_LETTER, _SIGN = "[À-ÖØ-öø-ÿŠšŒœŽžŸ]", "[¢¥¦§©¬®°±²³µ¶¹¼½¾×÷†‡‰¡¿]"
_CAPITAL = "[À-ÖØ-ÞŠŒŽŸ]"
_NOT_WESTERN = re.compile(
    rf"[\ufffdƒˆ˜¨¯¸¤]|{_LETTER}{{4}}|{_SIGN}{{2}}(?<!¡¿)(?<!¿¡)|[a-z]{_CAPITAL}|[A-Z]{_CAPITAL}[a-z]"
    rf"|[^\W\d]{_SIGN}[^\W\d]|[ÃÂ](?![A-Za-z])|[a-z][†‡‰‹›‚„][a-z]"
    rf"|(?<![^\W\d])(?![àáèéåíóúöøÀÁÈÉÅØ]\b){_LETTER}+(?![^\W\d])|[¹²³¼½¾]·|{_SIGN}(?<![¡¿]){_LETTER}"
)


def _keep(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_KEEP, _keep)


class LineDecoder:
    """Takes bytes as they arrive, and gives each whole line or what is wrong with it.

    A byte order mark names the encoding, or else `saved` does. Without either, a file is UTF-8,
    unless its first line beyond ASCII is not, and reads as Western text in Windows-1252.
    """

    def __init__(self, saved: Saved, longest: int | None = None) -> None:
        self._encoding, self._longest = saved.encoding, longest
        option = saved.option("encoding")
        self._advice = "save it as UTF-8" + (option and f", or name its encoding with {option}")
        self._decoder: codecs.IncrementalDecoder | None = None
        self._start = b""
        self._parts: list[str] = []  # Of the line that has not ended yet.
        self._length = self._count = self._western_lines = 0
        self._western_since: int | None = None

    def feed(self, chunk: bytes) -> list[Line]:
        """An empty chunk ends the file. Raises if the first line shows that this is no text."""
        final = not chunk
        if self._decoder is None:
            chunk = self._start = self._start + chunk
            if not final and any(mark.startswith(chunk) for mark in _MARKS):
                return []
            marked = (name for mark, name in _MARKS.items() if chunk.startswith(mark))
            self._encoding = next(marked, self._encoding)
            self._decoder = codecs.getincrementaldecoder(self._encoding or "utf-8")(_KEEP)
        try:
            text = self._decoder.decode(chunk, final)
        except UnicodeError:  # Only `utf-16` and `utf-32` get past the error handler.
            raise LexmapError(f"no byte order mark; try {self._encoding}-le") from None
        head, end, rest = text.rpartition("\n")
        lines = self._lines(self._take() + head + end) if end else []
        if rest and (self._longest is None or self._length <= self._longest):
            self._parts.append(rest)
            self._length += len(rest)
        if final and (last := self._take()).strip("\ufeff"):
            only_returns = not self._count and len(last) <= (self._longest or len(last))
            last = last.replace("\r", "\n") if only_returns else last
            lines += self._lines(last.removesuffix("\n") + "\n")
        return lines

    def _take(self) -> str:
        text, self._parts, self._length = "".join(self._parts), [], 0
        return text

    def _lines(self, text: str) -> list[Line]:
        found = text.replace("\ufeff", "").replace("\r\n", "\n").split("\n")[:-1]
        lines: list[Line] = [*found]
        if not text.isascii() and (self._western_since or not _is_text(text)):
            lines = [self._mended(line, n) for n, line in enumerate(found, self._count + 1)]
        elif not text.isascii():
            self._encoding = self._encoding or "utf-8"
        if not self._count and 4 * found[0].count("\0") > len(found[0]):
            raise LexmapError(f"this is UTF-16 or binary data; {self._advice}")
        if self._longest is not None and len(text) > self._longest:
            too_long = LexmapError(
                f"this line is too long; the limit is {self._longest:,} characters"
            )
            pairs = zip(found, lines, strict=True)
            lines = [too_long if len(raw) > self._longest else line for raw, line in pairs]
        self._count += len(lines)
        return lines

    def _mended(self, line: str, number: int) -> Line:
        if line.isascii():
            return line
        bad = _KEPT.search(line)
        if not bad and self._western_since:
            return LexmapError(
                f"this line is UTF-8, but line {self._western_since} is not; {self._advice}"
            )
        if not bad:
            self._encoding = self._encoding or "utf-8"
            return line
        if self._encoding is None:
            western = line.encode(errors="surrogateescape").decode("cp1252", "replace")
            proven = self._western_lines >= _PROOF and "\ufffd" not in western
            if proven or not _NOT_WESTERN.search(western):
                self._western_since = self._western_since or number
                self._western_lines += 1
                return western
            self._encoding = None if self._western_since else "utf-8"
        name = (self._encoding or "utf-8").upper()
        byte, place = ord(bad[0]) & 0xFF, bad.start() + 1
        return LexmapError(f"invalid {name} (0x{byte:02x} at character {place}); {self._advice}")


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
    """The file's bytes, unzipped if it is gzipped. A failure to read them names the file."""
    try:
        with opener() as file:
            yield cast(IO[bytes], gzip.open(file)) if start_of(file).startswith(GZIP) else file  # noqa: SIM115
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


def lines_or_faults(file: IO[bytes], name: str, saved: Saved) -> Iterator[Line]:
    decoder = LineDecoder(saved)
    while True:
        chunk = file.read(2**18)
        try:
            lines = decoder.feed(chunk)
        except LexmapError as error:
            raise LexmapError(f"{name}, line 1: {error}") from None
        yield from lines
        if not chunk:
            return


def text_lines(file: IO[bytes], name: str, saved: Saved) -> Iterator[str]:
    return only_text(lines_or_faults(file, name, saved), name)


def only_text(lines: Iterable[Line], name: str) -> Iterator[str]:
    """Stops at the first line that is not text."""
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise LexmapError(f"{name}, line {number}: {line}")
        yield line
