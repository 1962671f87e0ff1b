"""A glossary as the dictionary from which a test set's terms are matched."""

from collections.abc import Iterator
from itertools import chain

from lexmap.data.settings import File
from lexmap.data.texts import open_parts
from lexmap.errors import LexmapError
from lexmap.glossary.entries import Entry, Incomplete, Reading, turned
from lexmap.glossary.formats import read_entries
from lexmap.io.header import Column, Sides
from lexmap.io.languages import languages_of


def read_dictionary(
    file: File,
    columns: tuple[Column, Column] | None = None,
    pair: str | None = None,
    reverse: bool = False,
) -> Iterator[tuple[str, str]]:
    """Normalised (source, target) entries, without those that are forbidden. A stem is its text."""
    entries = dictionary_entries(file, columns, pair, reverse)
    return ((entry.source, str(entry.target)) for entry in entries if entry.kind != "forbidden")


def dictionary_entries(
    file: File, columns: tuple[Column, Column] | None, pair: str | None, reverse: bool
) -> Iterator[Entry]:
    """With `reverse` the file runs from the pair's target to its source."""
    order = -1 if reverse else 1
    languages = languages_of(pair and "-".join(pair.split("-")[::order]))
    sides = Sides(*columns or (None, None), languages)
    with open_parts(file) as parts:
        for name, opener, dialect in parts:
            entries = read_entries(opener, Reading(name, sides, dialect, _refuse))
            if (first := next(entries, None)) is None:
                raise LexmapError(f"{name} has no entries")
            yield from (turned if reverse else iter)(chain([first], entries))


def _refuse(error: LexmapError) -> None:
    """A study runs unattended, where a warning would go unread."""
    if not isinstance(error, Incomplete):
        raise error
