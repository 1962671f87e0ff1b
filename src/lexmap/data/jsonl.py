"""JSON lines that have a key for each language, as in WMT25's terminology task."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from lexmap.data.settings import File
from lexmap.data.texts import open_texts
from lexmap.errors import LexmapError


def json_rows(file: File) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, and where it stands. Blank lines are passed over."""
    with open_texts(file, "json") as texts:
        for name, lines in texts:
            for number, line in enumerate(lines, 1):
                where = f"{name}, line {number}"
                try:
                    row = json.loads(line) if line.strip() else None
                except (ValueError, RecursionError):
                    row = line
                if isinstance(row, dict):
                    yield where, row
                elif line.strip():
                    raise LexmapError(f"{where}: expected one JSON object on each line")


def read_json_pairs(file: File, keys: Sequence[str]) -> Iterator[list[str]]:
    """Each source, followed by its reference."""
    if not keys:
        raise LexmapError(f"{file}: name the source's and the target's key in `columns`")
    for where, row in json_rows(file):
        for key in keys:
            if not isinstance(row.get(key), str):
                raise LexmapError(
                    f"{where}: there is no text under {key!r}; its keys are {', '.join(row)}. "
                    "Name the source's and the target's in `columns`"
                )
        yield [row[key] for key in keys]
