"""The input of `lexmap translate`: lines as they arrive, and what each one asks for."""

import json
import os
import select
from collections.abc import Iterator

from lexmap.constraints.terms import Constraints
from lexmap.errors import LexmapError

_KEYS = ("source", "require", "forbid", "ordered")


def waiting_lines(descriptor: int, most: int) -> Iterator[list[bytes]]:
    """Groups of up to `most` lines. A group never waits for a line that has not come yet."""
    lines: list[bytes] = []
    rest = bytearray()
    while chunk := os.read(descriptor, 2**16):
        rest += chunk
        if b"\n" in chunk:
            *complete, rest = rest.split(b"\n")
            lines += map(bytes, complete)
        while len(lines) >= most or (lines and not select.select([descriptor], [], [], 0)[0]):
            yield lines[:most]
            del lines[:most]
    if rest:
        lines.append(bytes(rest))
    if lines:
        yield lines


def parse_tsv(line: str, ordered: bool) -> tuple[str, Constraints]:
    """`source<TAB>term<TAB>term`, where a term may be `source|||target`. Empty cells pad."""
    source, *cells = line.split("\t")
    return source, Constraints(
        [cell.split("|||", 1)[-1] for cell in cells if cell], ordered=ordered
    )


def parse_jsonl(line: str, ordered: bool) -> tuple[str, Constraints]:
    if not line.strip():
        return "", Constraints()
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise LexmapError(f"not JSON ({error.msg}, column {error.colno})") from None
    except (RecursionError, ValueError):
        raise LexmapError("this JSON is nested too deeply, or holds too long a number") from None
    if not isinstance(row, dict) or not isinstance(row.get("source"), str):
        raise LexmapError('expected an object with the text in "source"')
    for key in row:
        if key not in _KEYS:  # A misspelt "require" must not pass as a line without terms.
            raise LexmapError(f"unknown key {key!r}; the keys are {', '.join(_KEYS)}")
    given = {key: value for key, value in row.items() if value is not None and key != "source"}
    return row["source"], Constraints(**{"ordered": ordered, **given})
