"""Cutting lines into cells, for files that may or may not have been through a spreadsheet."""

import re
from collections.abc import Iterator
from itertools import chain, islice

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SAMPLE = 100


def read_cells(lines: Iterator[str]) -> Iterator[list[str]]:
    """The cells of each line.

    A sentence may itself stand in quotation marks. So they are taken for a spreadsheet's only
    where it doubled one inside the cell, or where the file starts with nothing but quoted cells.
    """
    start = list(islice(lines, _SAMPLE))
    filled = [cell for line in start for cell in line.split("\t") if cell.strip()]
    all_quoted = len(filled) > 2 and all(map(_QUOTED.fullmatch, filled))
    for line in chain(start, lines):
        cells = line.split("\t")
        yield [_unquoted(cell, all_quoted) for cell in cells] if '"' in line else cells


def _unquoted(cell: str, all_quoted: bool) -> str:
    if (all_quoted or '""' in cell[1:-1]) and _QUOTED.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return cell
