"""What a user may have to say about a file, where the file itself leaves it open."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass

from lexmap.errors import LexmapError


def config_key(name: str) -> str:
    return "`columns`" if name == "columns" else f"`{{file: ..., {name}: ...}}`"


def _ignore(name: str, value: str) -> None:
    pass


@dataclass(frozen=True)
class Dialect:
    """`option` gives the user's name for a setting, like `--encoding`, or "" if there is none.

    `note` is told the name and the value of each setting with which the file is then read.
    """

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | int | None = None
    option: Callable[[str], str] = config_key
    note: Callable[[str, str], None] = _ignore

    def __post_init__(self) -> None:
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise LexmapError(
                f"{self.option('delimiter')} must be one character or tab, not {self.delimiter!r}"
            )
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
                codecs.getincrementaldecoder(self.encoding)("surrogateescape").decode(b"a")
            except (LookupError, ValueError):
                raise LexmapError(
                    f"{self.option('encoding')} must name an encoding, such as windows-1252 or "
                    f"gbk, not {self.encoding!r}"
                ) from None
