"""A plain list of terms that are not to be translated, or under a heading that bans them."""

import re
from collections.abc import Iterator, Sequence

from lexmap.errors import LexmapError
from lexmap.glossary.entries import Entry, Reading, clean
from lexmap.glossary.statuses import Marks, in_note
from lexmap.io.header import heading_of
from lexmap.io.languages import split_tag
from lexmap.io.lines import Row

# What people put between a term and its translation, besides the delimiters that are found.
_BETWEEN = re.compile(r"[=→⇒，；,;|]|->|:\s|：|\s[-–—/]\s|\S {2,}\S")
_OF_A_LIST = re.compile(
    r"\b(terms?|words?|list|names?|to(?= avoid)|begriffe|wörter)\b", re.IGNORECASE
)


def _only_term(cells: list[str], delimiter: str | None) -> str | None:
    """None if the row has more. A name such as `Acme, Inc.` needs no quotation marks."""
    if delimiter == "," and all(cell.startswith(" ") for cell in cells[1:]):
        return ",".join(cells)
    filled = [cell for cell in cells if cell.strip()]
    if not filled:
        return ""
    return filled[0] if len(filled) == 1 and (cells[-1].strip() or delimiter == "\t") else None


def is_list(rows: Sequence[Row], delimiter: str | None, reading: Reading) -> bool:
    filled = [
        (number, cells)
        for number, cells in rows
        if isinstance(cells, list) and any(map(str.strip, cells)) and not cells[0].startswith("# ")
    ]
    single = [row for row in filled if sum(map(bool, map(str.strip, row[1]))) == 1]
    if reading.sides.target is not None and str(reading.sides.target).isdecimal():
        return False
    if 2 * len(single) <= len(filled) or any(_only_term(c, delimiter) is None for _, c in filled):
        return False
    pairs = [number for number, cells in single if _BETWEEN.search("".join(cells).strip())]
    if 2 * len(pairs) > len(single) and reading.dialect.delimiter != "\t":
        raise LexmapError(
            f"{reading.name}, line {pairs[0]}: this is one column, but it reads like pairs; name "
            f"what separates them with {reading.dialect.option('delimiter')}, or `tab` if these "
            "are terms to keep"
        )
    return True


def _of_heading(line: str) -> Marks:
    """`Banned words (German)` is a heading, and `Forbidden City` is a term."""
    rest = _OF_A_LIST.sub("", line)
    return in_note(rest).plus(in_note(split_tag(rest)[1].removesuffix(" in")))


def list_entries(rows: Iterator[Row], delimiter: str | None, reading: Reading) -> Iterator[Entry]:
    reading.shape, first, banned = "list of terms to keep", True, False
    wanted = [reading.sides.language(0), reading.sides.language(1)]
    for number, cells in rows:
        if not isinstance(cells, list):
            reading.fault(number, cells)
        elif cells[0].startswith("# "):
            banned |= first and _of_heading(cells[0][2:]).forbidden
            reading.pass_over(number, "it is a comment")
        elif (cell := _only_term(cells, delimiter)) is None:
            reading.fault(number, "expected one term, as in the rows above")
        elif term := clean(cell):
            if first:
                first, marks = False, _of_heading(term)
                heading = heading_of(term, wanted)
                if banned or marks.forbidden:
                    reading.shape, banned = "list of forbidden terms", True
                ours = heading.language in wanted or (heading.spelt_out and not any(wanted))
                named = ours if heading.language else heading.role == 0
                if marks.forbidden or marks.kept or named:
                    reading.columns = {"target" if banned else "source": [repr(term)]}
                    continue
            yield (
                Entry("", term, "forbidden", number)
                if banned
                else Entry(term, term, "kept", number)
            )
