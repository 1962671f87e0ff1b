"""What every reader of glossaries gives."""

import unicodedata
from collections.abc import Callable
from typing import Literal, NamedTuple

from lexmap.errors import LexmapError
from lexmap.text.normalize import normalize

Kind = Literal["required", "forbidden", "kept"]


class Entry(NamedTuple):
    """Normalised text. `target` may be a `Stem`. A ban without a `source` holds everywhere.

    A kept entry is not to be translated, and its `target` is its `source`.
    `place` is the entry's line, or else the words that locate it in its file.
    """

    source: str
    target: str
    kind: Kind
    place: int | str


class Incomplete(LexmapError):
    """A row that holds no entry and is no mistake: a heading, or a term not yet translated."""


# Is told of each row that is left out. It may raise, which ends the reading.
Report = Callable[[LexmapError], None]


def located(name: str, place: int | str) -> str:
    return f"{name}, line {place}" if isinstance(place, int) else f"{name}, {place}"


def clean(text: str) -> str:
    """`normalize`, several times as fast on text that has nothing invisible in it."""
    if text.isprintable():
        return unicodedata.normalize("NFC", " ".join(text.split()))
    return normalize(text)
