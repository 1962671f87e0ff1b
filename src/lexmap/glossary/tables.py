"""Glossaries as tables: CSV, TSV and spreadsheets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from lexmap.constraints.terms import Stem
from lexmap.errors import LexmapError
from lexmap.glossary.concepts import Concept, concept_entries, is_deprecated
from lexmap.glossary.entries import Entry, Incomplete, Kind, Report, clean
from lexmap.glossary.marks import Marks
from lexmap.io.delimited import SAMPLE
from lexmap.io.dialect import Dialect
from lexmap.io.header import Header, Sides, check_width, find_header, numbered_columns
from lexmap.io.languages import folded
from lexmap.io.lines import Row

_IATE = ("e_id", "l_code", "t_term")
_COUNTER = re.compile(r"[\d.,\s#]*|[A-Za-z]{1,6}[-_]?\d+")
_OTHER_HEADINGS = {"id", "no", "no.", "nr", "nr.", "#", "note", "notes", "comment", "comments"}
_OTHER_HEADINGS |= {"domain", "category", "definition", "context", "status", "pos", "description"}


def table_entries(
    rows: Iterator[Row], name: str, sides: Sides, dialect: Dialect, report: Report
) -> Iterator[Entry]:
    start = list(islice(rows, SAMPLE))
    rows = chain(start, rows)
    filled = [row for _, row in start if isinstance(row, list) and sum(map(bool, row)) > 1]
    if filled and set(_IATE) <= set(map(folded, filled[0])):
        concepts = _iate_concepts(rows, filled[0], name, report)
        return concept_entries(concepts, name, sides, dialect)
    header = find_header(start, name, sides, dialect)
    if header:
        columns = header.source, header.target
        marks = Marks.under(header.cells, columns)
    else:
        filled = [row for row in filled if not row[0].startswith("#")]
        columns = numbered_columns(name, sides, dialect) or _first_columns(filled, name, dialect)
        marks = Marks.beside(columns)
    return _entries(rows, name, header, columns, marks, report)


def _first_columns(rows: Sequence[list[str]], name: str, dialect: Dialect) -> tuple[int, int]:
    """The first two, after any that are empty or only count the rows."""
    width = max(map(len, rows), default=2)
    body = rows[1:] or rows
    text = [i for i in range(width) if any(map(str.strip, _column(body, i)))]
    while len(text) > 2 and all(_COUNTER.fullmatch(c.strip()) for c in _column(body, text[0])):
        del text[0]
    if len(text) > 2 and not _OTHER_HEADINGS.isdisjoint(map(folded, rows[0])):
        listed = ", ".join(repr(clean(cell)) for cell in rows[0] if cell.strip())
        raise LexmapError(
            f"{name}: which of {listed} are the source and the target? "
            f"Name them with {dialect.option('columns')}"
        )
    return (text[0], text[1]) if len(text) > 1 else (0, 1)


def _column(rows: Iterable[list[str]], index: int) -> Iterator[str]:
    return (row[index] for row in rows if index < len(row))


def _entries(
    rows: Iterator[Row],
    name: str,
    header: Header | None,
    columns: tuple[int, int],
    marks: Marks | None,
    report: Report,
) -> Iterator[Entry]:
    first, headings = (header.line, header.cells) if header else (0, None)
    # Under a header, a cell such as `#hashtag` is a term.
    comment, started = "# " if header else "#", False
    left, right = columns
    width = max(left, right, marks.last if marks else 0) + 1
    for number, cells in rows:
        if number <= first or cells == headings:
            continue
        try:
            if not isinstance(cells, list):
                raise cells
            if cells[0].startswith(comment):
                continue
            if header:
                check_width(cells, header)
            cells += [""] * (width - len(cells))
            if "\t" in cells[left].strip() or "\t" in cells[right].strip():
                raise LexmapError("a quoted term holds a tab")
            source, target = clean(cells[left]), clean(cells[right])
            forbidden, stem, bans = marks.read(cells) if marks else (False, False, "")
            if not (bans or (target and (source or forbidden))):
                if not source and not target:
                    continue
                if started and not header:
                    raise LexmapError("expected a source and a target")
                raise Incomplete(f"{source or target!r} has no {'target' if source else 'source'}")
        except LexmapError as error:
            report(type(error)(f"{name}, line {number}: {error}"))
            continue
        started = True
        kind: Kind = "forbidden" if forbidden else "required"
        if not (stem or bans or "|" in source or "|" in target):
            yield Entry(source, target, kind, number)
            continue
        for each in _alternatives(source) or [""]:
            for term in _alternatives(target) if each or forbidden else []:
                yield Entry(each, Stem(term) if stem else term, kind, number)
            for ban in _alternatives(bans):
                yield Entry(each, Stem(ban) if stem else ban, "forbidden", number)


def _alternatives(cell: str) -> list[str]:
    return [term for part in cell.split("|") if (term := part.strip())] or [cell] * bool(cell)


def _iate_concepts(
    rows: Iterator[Row], header: list[str], name: str, report: Report
) -> Iterator[Concept]:
    """IATE's CSV export has a row for each term, and the concept's number in each row."""
    headings = list(map(folded, header))
    concepts: dict[str, Concept] = {}
    for number, cells in rows:
        if not isinstance(cells, list):
            report(LexmapError(f"{name}, line {number}: {cells}"))
        elif cells != header:
            row = dict(zip(headings, map(clean, cells), strict=False))
            key, tag, term = (row.get(heading) for heading in _IATE)
            if key and tag and term:
                concept = concepts.setdefault(key, Concept(number, []))
                concept.terms.append((tag, term, is_deprecated(row.get("t_evaluation", ""))))
    yield from concepts.values()
