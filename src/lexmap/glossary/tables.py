"""Glossaries as tables: CSV, TSV and spreadsheets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from lexmap.errors import LexmapError
from lexmap.glossary import shapes
from lexmap.glossary.concepts import Concept, Term, concept_entries, lone_entries, paired
from lexmap.glossary.directions import Rows, in_direction
from lexmap.glossary.entries import Entry, Incomplete, Reading, clean
from lexmap.glossary.headings import missing_side
from lexmap.glossary.layout import find_layout
from lexmap.glossary.lists import is_list, list_entries
from lexmap.glossary.marks import Field, name_of, note, status
from lexmap.glossary.shapes import Columns, Layout
from lexmap.glossary.statuses import FORBIDDEN, KEPT, UNMARKED, Marks, in_any_clause
from lexmap.io.delimited import SAMPLE
from lexmap.io.header import MAX_COLUMNS, check_width, heading_of
from lexmap.io.lines import Row

_INSTEAD_OF_A_TARGET = {"do not translate", "don't translate", "don’t translate", "dnt"}
_INSTEAD_OF_A_TARGET |= {"keep in english", "keep as is", "nicht übersetzen", "ne pas traduire"}
_WITH_A_NOTE = re.compile(r"([^(\[]*)[(\[](.+)[)\]]")
_BETWEEN_BANS = re.compile(r"[;；，、]|,(?!\d)| / ")


def table_entries(rows: Iterator[Row], delimiter: str | None, reading: Reading) -> Iterator[Entry]:
    start = list(islice(rows, SAMPLE))
    rows = chain(start, rows)
    for number, cells in start:
        if isinstance(cells, list) and any(map(str.strip, cells[MAX_COLUMNS:])):
            raise LexmapError(
                f"{reading.name}, line {number}: found {len(cells):,} columns; "
                f"the limit is {MAX_COLUMNS:,}"
            )
    start = [(n, cells[:MAX_COLUMNS] if isinstance(cells, list) else cells) for n, cells in start]
    filled = [row for _, row in start if isinstance(row, list) and sum(map(bool, row)) > 1]
    if filled and shapes.shape_of(filled[0]) is shapes.IATE:
        reading.shape = shapes.IATE.title
        return concept_entries(_iate_concepts(rows, filled[0], reading), reading)
    if is_list(start, delimiter, reading):
        return list_entries(rows, delimiter, reading)
    layout = find_layout(start, reading)
    _describe(layout, reading)
    body = _body(rows, layout, reading)
    if layout.shape.concept:
        return _grouped_entries(body, layout, reading)
    if not layout.targets:
        return _untranslated_entries(body, layout, reading)
    if any(column is not None for column in layout.languages):
        return in_direction(
            body, layout.languages, lambda some: _entries(some, layout, reading), reading
        )
    return _entries(body, layout, reading)


def _describe(layout: Layout, reading: Reading) -> None:
    cells = layout.header.cells if layout.header else []
    own = chain(layout.marks, *layout.sources.values(), *layout.targets.values())
    columns = {
        "source": list(layout.sources),
        "target": list(layout.targets),
        "languages": [i for i in layout.languages if i is not None],
        "marks": sorted(i for i, field in own if cells and field is not note),
        "concept": [i for name, i in layout.named.items() if name == layout.shape.concept],
    }
    reading.shape = layout.shape.title
    reading.columns = {
        role: [f"{i + 1} {clean(cells[i])!r}" if i < len(cells) else str(i + 1) for i in some]
        for role, some in columns.items()
        if some
    }
    wanted = [reading.sides.language(0), reading.sides.language(1)]
    source, target = (
        "".join(heading_of(cells[i], wanted).language or "" for i in some[:1] if i < len(cells))
        for some in (columns["source"], columns["target"])
    )
    reading.languages = source, target


def _body(rows: Iterable[Row], layout: Layout, reading: Reading) -> Rows:
    """The sound rows under the header, each wide enough for all the columns that are read."""
    header, terms = layout.header, [*layout.sources, *layout.targets]
    first, headings = (header.line, header.cells) if header else (0, None)
    comment = "# " if header else "#"  # Under a header, a cell such as `#hashtag` is a term.
    width = 1 + max([*terms, *layout.named.values(), *(i or 0 for i in layout.languages)])
    for number, cells in rows:
        if number == first or cells == headings:
            continue
        try:
            if not isinstance(cells, list):
                raise cells
            if not any(cells):
                continue
            if number < first or cells[0].startswith(comment):
                reading.pass_over(number, "it is a title" if number < first else "it is a comment")
                continue
            if header and len(cells) > len(header.cells):
                check_width(cells, header)
            cells += [""] * (width - len(cells))
            for i in terms:
                if "\t" in cells[i] and "\t" in cells[i].strip():
                    raise LexmapError("a quoted term holds a tab")
        except LexmapError as error:
            if number > first:
                reading.fault(number, error)
        else:
            yield number, cells


def _marks(cells: list[str], fields: Iterable[tuple[int, Field]], marks: Marks) -> Marks:
    for i, field in fields:  # From left to right.
        if i >= len(cells):
            break
        if cells[i]:
            marks = marks.plus(field(cells[i]))
    return marks


def _terms(cells: list[str], layout: Layout) -> tuple[list[Term], list[Term]]:
    of_row, split = _marks(cells, layout.marks, UNMARKED), layout.shape.terms

    def under(columns: Columns) -> tuple[list[Term], list[Marks]]:
        marks = [_marks(cells, fields, of_row) for fields in columns.values()]
        marked = zip(columns, marks, strict=True)
        return [(term, each) for i, each in marked for term in split(clean(cells[i]))], marks

    (sources, of_sources), (targets, of_targets) = under(layout.sources), under(layout.targets)
    if not sources and layout.shape.name:
        sources = [(term, of_row) for term in split(clean(cells[layout.named[layout.shape.name]]))]
    # What the source has too is part of the term, and no mark or list.
    if not any(note(term).kept for term, _ in sources):
        targets = [("", each.plus(KEPT)) if _is_instead(t) else (t, each) for t, each in targets]
    if not any(term[-1] in ")]" for term, _ in sources):
        targets = [_without_mark(*target) for target in targets]
    listed = not any(_BETWEEN_BANS.search(term) for term, _ in sources)
    of_cells = [marks for term, marks in targets if not term]
    targets = [target for target in targets if target[0]]
    if not targets and (
        any(each.kept for each in of_targets + of_cells) or _noted_as_kept(cells, layout)
    ):
        sources = [(term, each.plus(KEPT)) for term, each in sources]
    for marks in of_targets or of_sources:
        ban = Marks(forbidden=True, stem=True) if marks.stem else FORBIDDEN
        bans = (_BETWEEN_BANS.sub("|", cell) if listed else cell for cell in marks.bans)
        targets += [(term, ban) for cell in bans for term in shapes.alternatives(cell)]
    return sources, targets


def _without_mark(target: str, marks: Marks) -> Term:
    """As in `Auto (deprecated)`."""
    noted = _WITH_A_NOTE.fullmatch(target)
    if noted and (note(noted[2]).forbidden or _is_instead(noted[2])) and noted[1]:
        return noted[1].strip(), marks.plus(note(noted[2]))
    return target, marks


def _is_instead(target: str) -> bool:
    return target.lower().strip("()[]<>!.*- ") in _INSTEAD_OF_A_TARGET


def _noted_as_kept(cells: list[str], layout: Layout) -> bool:
    fields = chain(layout.marks, *layout.sources.values(), *layout.targets.values())
    notes = (cells[i][:200] for i, _ in fields if i < len(cells) and cells[i])
    return any(in_any_clause(each.replace("(", ",")).kept for each in notes)


def _entries(rows: Rows, layout: Layout, reading: Reading) -> Iterator[Entry]:
    left, right = next(iter(layout.sources)), next(iter(layout.targets), 0)
    fields = sorted([*layout.marks, *layout.sources[left], *layout.targets.get(right, [])])
    plain = len(layout.sources) == len(layout.targets) == 1
    started = False
    for number, cells in rows:
        # Most rows, at twice the speed.
        if plain and (not fields or _marks(cells, fields, UNMARKED) is UNMARKED):
            source, target = clean(cells[left]), clean(cells[right])
            both = source + target
            plain_text = "|" not in both and "'" not in both and target[-1:] not in ")]"
            if source and plain_text and not _is_instead(target):
                started = True
                yield Entry(source, target, "required", number)
                continue
        sources, targets = _terms(cells, layout)
        if sources and targets:
            started = True
            yield from paired(sources, targets, number, reading)
        elif found := list(paired(sources or [("", UNMARKED)], targets, number, reading)):
            started = True
            yield from found
        elif doubt := next((marks.doubt for _, marks in sources + targets if marks.doubt), ""):
            if sources:
                reading.fault(number, doubt, Incomplete)
        elif not sources and not targets:
            if any(map(str.strip, cells)):
                reading.pass_over(number, "it has no term in either language")
        elif started and not layout.header:
            reading.fault(number, "expected a source and a target")
        else:
            lacks = f"{(sources or targets)[0][0]!r} has no {'target' if sources else 'source'}"
            reading.fault(number, lacks, Incomplete)


def _untranslated_entries(rows: Rows, layout: Layout, reading: Reading) -> Iterator[Entry]:
    """Without a column of targets, only terms to keep and bans make a glossary."""
    entries = _entries(rows, layout, reading)
    if (first := next(entries, None)) is None:
        assert layout.header
        raise missing_side(layout.header, "target", reading)
    yield from chain([first], entries)


def _grouped_entries(rows: Rows, layout: Layout, reading: Reading) -> Iterator[Entry]:
    column = layout.named[layout.shape.concept or ""]
    concepts: dict[str | int, tuple[int, list[Term], list[Term]]] = {}
    for number, cells in rows:
        _, sources, targets = concepts.setdefault(cells[column].strip() or number, (number, [], []))
        for known, more in zip((sources, targets), _terms(cells, layout), strict=True):
            known += more
    for number, sources, targets in concepts.values():
        sources = list(dict.fromkeys(sources))  # Each row may repeat the source.
        yield from (paired if sources and targets else lone_entries)(
            sources, targets, number, reading
        )


def _iate_concepts(
    rows: Iterator[Row], header: Sequence[str], reading: Reading
) -> Iterator[Concept]:
    """IATE's CSV export has a row for each term, and the concept's number in each row."""
    headings = list(map(name_of, header))
    concepts: dict[str, Concept] = {}
    for number, cells in rows:
        if not isinstance(cells, list):
            reading.fault(number, cells)
        elif cells != header and any(cells):
            row = dict(zip(headings, map(clean, cells), strict=False))
            key, tag, term = (row.get(heading) for heading in shapes.IATE.headings)
            if key and tag and term:
                concept = concepts.setdefault(key, Concept(number, []))
                concept.terms.append((tag, term, status(row.get("t evaluation", ""))))
            else:
                reading.pass_over(number, "it lacks its concept, its language or its term")
    yield from concepts.values()
