"""Which of a table's columns hold the terms, their languages and their marks."""

import re
from collections.abc import Iterable, Sequence

from lexmap.errors import LexmapError
from lexmap.glossary import marks, shapes
from lexmap.glossary.entries import Reading
from lexmap.glossary.headings import (
    OTHER_HEADINGS,
    cells_in,
    headed_layout,
    layout_under,
    mostly_languages,
    one_sided,
    quoted,
    without_languages,
)
from lexmap.glossary.shapes import Layout
from lexmap.glossary.statuses import UNMARKED, answer
from lexmap.io.header import Header, has_header, numbered_columns
from lexmap.io.languages import folded, is_language
from lexmap.io.lines import Row

_COUNTER = re.compile(r"[\d.,\s#]*|[A-Za-z]{1,6}[-_]?\d+")


def find_layout(rows: Sequence[Row], reading: Reading) -> Layout:
    """From the table's first rows."""
    filled = [
        (number, cells)
        for number, cells in rows
        if isinstance(cells, list)
        and sum(map(bool, map(str.strip, cells))) > 1
        and not cells[0].startswith("# ")
    ]
    if filled and (header := one_sided(filled, reading)):
        return layout_under(header, (None, None), reading)
    tagged = _language_cells([cells for _, cells in filled])
    if not tagged and (layout := headed_layout(rows, filled, reading)):
        return layout
    return _headless([row for row in filled if not row[1][0].startswith("#")], tagged, reading)


def _language_cells(rows: Sequence[list[str]]) -> list[int]:
    """Two columns of languages beside two of terms, with no header, as in DeepL's CSV."""
    wide = [row for row in dict.fromkeys(map(tuple, rows)) if len(row) > 3 and row[0][:1] != "#"]
    found = [i for i, cell in enumerate(wide[0][:6] if wide else []) if is_language(cell)]
    found = [i for i in found if mostly_languages(cells_in(wide, i))][-2:]
    if len(found) < 2 or wide[0][found[0]] == wide[0][found[1]]:
        return []
    # One row alone may as well be a header.
    sure = len(wide) > 1 or (found == [2, 3] and not has_header([(1, [*wide[0][:2]])]))
    return found if sure else []


def _headless(
    rows: Sequence[tuple[int, list[str]]], languages: list[int], reading: Reading
) -> Layout:
    table = [cells for _, cells in rows]
    sides = without_languages(reading.sides) if languages else reading.sides
    columns = numbered_columns(reading.name, sides, reading.dialect)
    source, target = columns or _first_columns(table, languages, reading)
    width = max(map(len, table), default=0)
    rest = [i for i in range(width) if i not in (source, target, *languages)]
    # Whatever the terms' headings are, `Forbidden` over yes and no is one.
    if any(
        i < len(table[0])
        and marks.third_cell(table[0][i]) is not UNMARKED
        and any(answer(cell) is not None for cell in cells_in(table[1:], i))
        for i in rest
    ):
        return layout_under(Header(*rows[0], source, target), (None, None), reading)
    third = max(source, target) + 1
    fields = [(i, marks.note) for i in rest if i > third]
    fields += [] if third in languages else [(third, marks.third_cell)]
    fields += [(i, marks.note) for i in rest if min(source, target) > i and _only_marks(table, i)]
    fields.sort()
    if not languages or source in languages or target in languages:
        tags = set(cells_in(table, third))  # As in `car,Wagen,de` above `car,voiture,fr`.
        ours = reading.sides.language(1) in tags and all(map(is_language, tags))
        of_rows = None, third if ours and len(tags) > 1 else None
        return Layout(shapes.HEADLESS, None, {source: []}, {target: []}, fields, of_rows)
    order = 1 if source < target else -1
    return Layout(shapes.DEEPL, None, {source: []}, {target: []}, fields, languages[::order])


def _first_columns(
    rows: Sequence[list[str]], languages: list[int], reading: Reading
) -> tuple[int, int]:
    """The first two, after any that are empty or only count the rows."""
    width = max(map(len, rows), default=2)
    body = rows[1:] or rows
    text = [
        i for i in range(width) if i not in languages and any(map(str.strip, cells_in(body, i)))
    ]
    while len(text) > 2 and all(_COUNTER.fullmatch(c.strip()) for c in cells_in(body, text[0])):
        del text[0]
    if len(text) > 2 and not OTHER_HEADINGS.isdisjoint(map(folded, rows[0])):
        raise LexmapError(
            f"{reading.name}: which of {quoted(rows[0])} are the source and the target? "
            f"Name them with {reading.dialect.option('columns')}"
        )
    if len(rows) > 1 and all(
        marks.note(second).forbidden and not marks.note(first).forbidden
        for first, second, *_ in rows
    ):
        raise LexmapError(
            f"{reading.name}: the second column only says that the first is forbidden; put the "
            f"heading `Forbidden` over the terms alone, or name {reading.dialect.option('columns')}"
        )
    # As in `Acme,,do not translate` and `,Köter,forbidden`, which each lack a side.
    marked = any(marks.third_cell(cell) is not UNMARKED for cell in cells_in(rows, 2))
    if (text[:2] == [0, 2] and marked) or (text[:2] == [1, 2] and _only_marks(rows, 2)):
        return 0, 1
    return (text[0], text[1]) if len(text) > 1 else (0, 1)


def _only_marks(rows: Iterable[list[str]], index: int) -> bool:
    cells = filter(str.strip, cells_in(rows, index))
    return all(marks.third_cell(cell) is not UNMARKED for cell in cells)
