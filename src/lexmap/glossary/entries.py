"""What every reader of glossaries gives."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lexmap.errors import LexmapError
from lexmap.io.dialect import Dialect
from lexmap.io.header import Sides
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


@dataclass
class Reading:
    """One file as it is read: what the user said of it, and what the readers find.

    `report` is told of each row that is left out. It may raise, which ends the reading.
    `passed_over` is told of those that are not meant for this pair, such as comments.
    With `any_direction`, the first of a term base's two languages may be taken for the source.
    """

    name: str
    sides: Sides
    dialect: Dialect
    report: Callable[[LexmapError], None]
    passed_over: Callable[[str], None] | None = None
    any_direction: bool = False
    shape: str = ""
    languages: tuple[str, str] = ("", "")
    columns: dict[str, list[str]] = field(default_factory=dict)

    def fault(self, place: int | str, cause: object, kind: type[LexmapError] = LexmapError) -> None:
        self.report(kind(f"{located(self.name, place)}: {cause}"))

    def pass_over(self, place: int | str, cause: str) -> None:
        if self.passed_over:
            self.passed_over(f"{located(self.name, place)}: {cause}")


def turned(entries: Iterable[Entry]) -> Iterator[Entry]:
    """From target to source. Stems and bans then say nothing of a translation."""
    for source, target, kind, place in entries:
        if kind != "forbidden":
            yield Entry(str(target), source, kind, place)


def located(name: str, place: int | str) -> str:
    return f"{name}, line {place}" if isinstance(place, int) else f"{name}, {place}"


def clean(text: str) -> str:
    """`normalize`, several times as fast on text that has nothing invisible in it."""
    if text.isprintable():
        return unicodedata.normalize("NFC", " ".join(text.split()))
    return normalize(text)
