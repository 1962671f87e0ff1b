"""Which of a table's columns hold the terms, their languages and their marks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lexmap.errors import LexmapError
from lexmap.glossary import marks, shapes
from lexmap.glossary.entries import Reading, clean
from lexmap.glossary.marks import Field, field_named, name_of
from lexmap.glossary.owners import Columns, marks_under
from lexmap.glossary.statuses import UNMARKED, answer
from lexmap.io.header import Header, Sides, find_header, has_header, heading_of, numbered_columns
from lexmap.io.languages import folded, is_known, is_language, is_name_in, split_tag
from lexmap.io.lines import Row

_COUNTER = re.compile(r"[\d.,\s#]*|[A-Za-z]{1,6}[-_]?\d+")
_OTHER_HEADINGS = {"id", "no", "no.", "nr", "nr.", "#", "note", "notes", "comment", "comments"}
_OTHER_HEADINGS |= {"domain", "category", "definition", "context", "status", "pos", "description"}
_TERMS = {"word", "words", "terms", "name", "phrase", "entry"}
_LANGUAGE = r" ?(lang(uage)?|locale)( code| id)?"
_LANGUAGE_HEADINGS = f"(source|src|from){_LANGUAGE}", f"(target|tgt|trg|to)?{_LANGUAGE}"


@dataclass
class Layout:
    """Columns count from 0. `marks` are those of the whole row."""

    shape: shapes.Shape
    header: Header | None
    sources: Columns
    targets: Columns
    marks: list[tuple[int, Field]]
    languages: Sequence[int | None] = (None, None)
    named: dict[str, int] = field(default_factory=dict)  # The shape's `concept` and `name`.


def find_layout(rows: Sequence[Row], reading: Reading) -> Layout:
    """From the table's first rows."""
    filled = [
        (number, cells)
        for number, cells in rows
        if isinstance(cells, list)
        and sum(map(bool, map(str.strip, cells))) > 1
        and not cells[0].startswith("# ")
    ]
    if filled and (header := _one_sided(filled, reading)):
        return _headed(header, (None, None), reading)
    tagged = _language_cells([cells for _, cells in filled])
    if not tagged:
        sides, languages = _for_header(filled, reading.sides)
        if header := find_header(rows, reading.name, sides, reading.dialect, field_named):
            terms = [cells for number, cells in filled if number > header.line]
            for side, column in zip(("source", "target"), header[2:], strict=True):
                if _names_one_language(_column(terms, column), reading.sides, side):
                    raise missing_side(header, side, reading)
            return _headed(header, languages, reading)
    return _headless([row for row in filled if not row[1][0].startswith("#")], tagged, reading)


def _names_one_language(cells: Sequence[str], sides: Sides, side: str) -> bool:
    """Whether a column of terms says nothing but `en`, row after row."""
    wanted = sides.language(side == "target")
    return len(cells) > 1 and {folded(cell)[:3].strip("-_") for cell in cells} == {wanted}


def _without_languages(sides: Sides) -> Sides:
    """Where rows name their languages, a language picks rows and not a column."""
    source, target = (None if is_language(str(side or "")) else side for side in sides[:2])
    return Sides(source, target, sides.pair)


def _for_header(
    rows: Sequence[tuple[int, list[str]]], sides: Sides
) -> tuple[Sides, Sequence[int | None]]:
    """What to look for in the header, and the columns that hold each row's languages."""
    for at, (_, cells) in enumerate(rows[:20]):
        names, shape = list(map(name_of, cells)), shapes.shape_of(cells)
        found = [
            next((i for i, name in enumerate(names) if re.fullmatch(pattern, name)), None)
            for pattern in _LANGUAGE_HEADINGS
        ]
        held = [i for i in found if i is not None]
        body = [row for _, row in rows[at + 1 :]]
        if held and len(names) >= len(held) + 2:
            tags = (cell for i in held for cell in _column(body, i))
            if shape is not shapes.HEADED or _mostly_languages(tags):
                return _without_languages(sides), found
        if shape.name:
            wanted = sides.language(0)
            if wanted and all(heading_of(cell, [wanted]).language != wanted for cell in cells):
                return sides._replace(source=sides.source or shape.name), (None, None)
    return sides, (None, None)


def _one_sided(rows: Sequence[tuple[int, list[str]]], reading: Reading) -> Header | None:
    """A header such as `English, Notes`, under which the second column holds no translations."""
    (number, cells), sides = rows[0], reading.sides
    if sides.target is not None or str(sides.source).isdecimal() or has_header(rows[1:2]):
        return None
    wanted = [sides.language(0), sides.language(1)] if is_known(sides.pair) else []
    known = [i for i, cell in enumerate(cells) if _is_other_heading(cell)]
    names = ["term" if folded(cell) in _TERMS and known else cell for cell in cells]
    headings = {i: heading_of(c, wanted) for i, c in enumerate(names) if i not in known}
    terms = {i: h for i, h in headings.items() if h.role is not None or h.language}
    ours = [
        i
        for i, h in terms.items()
        if (h.language == wanted[0] if wanted and h.language else h.role != 1)
    ]
    if len(terms) != 1 and not (wanted and terms and len(ours) == len(terms)):
        return None
    index, heading = max(terms.items(), key=lambda item: bool(item[1].language))
    others = [h.text for i, h in headings.items() if h.text and i not in terms]
    # `English, angielski` is an entry.
    named = heading.language and heading.spelt_out and heading.language in wanted
    if not known and not (
        named and others and not is_name_in(others[0], heading.language or "", wanted)
    ):
        return None
    header = Header(number, cells, index, -1)
    # Beside a column of bans, one that is not known is likely to hold the targets.
    bans = any(marks.note(cell).forbidden for cell in cells)
    unknown = others or "use" in map(name_of, cells)
    if index not in ours or not any(map(field_named, cells)) or (bans and unknown):
        raise missing_side(header, "target" if index in ours else "source", reading)
    return header


def _is_other_heading(cell: str) -> bool:
    names = (cell, split_tag(cell)[1] if "[" in cell else cell)
    return any(folded(name) in _OTHER_HEADINGS or field_named(name) for name in names)


def missing_side(header: Header, side: str, reading: Reading) -> LexmapError:
    wanted = reading.sides.language(side == "target") if is_known(reading.sides.pair) else None
    return LexmapError(
        f"{reading.name}, line {header.line}: no column fits the {side}"
        f"{f' ({wanted})' if wanted else ''} among {_listed(header.cells)}; name the columns with "
        f"{reading.dialect.option('columns')}, by heading if this is a header and by number if not"
    )


def _headed(header: Header, languages: Sequence[int | None], reading: Reading) -> Layout:
    shape, names = shapes.shape_of(header.cells), list(map(name_of, header.cells))
    named = {name: names.index(name) for name in (shape.concept, shape.name) if name}
    taken = {*named.values(), *languages}
    sources, targets, of_row = marks_under(header, shape, taken, reading.sides)
    return Layout(shape, header, sources, targets, of_row, languages, named)


def _language_cells(rows: Sequence[list[str]]) -> list[int]:
    """Two columns of languages beside two of terms, with no header, as in DeepL's CSV."""
    wide = [row for row in dict.fromkeys(map(tuple, rows)) if len(row) > 3 and row[0][:1] != "#"]
    found = [i for i, cell in enumerate(wide[0][:6] if wide else []) if is_language(cell)]
    found = [i for i in found if _mostly_languages(_column(wide, i))][-2:]
    if len(found) < 2 or wide[0][found[0]] == wide[0][found[1]]:
        return []
    # One row alone may as well be a header.
    return (
        found
        if len(wide) > 1 or (found == [2, 3] and not has_header([(1, [*wide[0][:2]])]))
        else []
    )


def _mostly_languages(cells: Iterable[str]) -> bool:
    filled = list(filter(str.strip, cells))
    return 2 * sum(map(is_language, filled)) > len(filled)


def _headless(
    rows: Sequence[tuple[int, list[str]]], languages: list[int], reading: Reading
) -> Layout:
    table = [cells for _, cells in rows]
    sides = _without_languages(reading.sides) if languages else reading.sides
    columns = numbered_columns(reading.name, sides, reading.dialect)
    source, target = columns or _first_columns(table, languages, reading)
    width = max(map(len, table), default=0)
    rest = [i for i in range(width) if i not in (source, target, *languages)]
    # Whatever the terms' headings are, `Forbidden` over yes and no is one.
    if any(
        i < len(table[0])
        and marks.third_cell(table[0][i]) is not UNMARKED
        and any(answer(cell) is not None for cell in _column(table[1:], i))
        for i in rest
    ):
        return _headed(Header(*rows[0], source, target), (None, None), reading)
    third = max(source, target) + 1
    fields = [(i, marks.note) for i in rest if i > third]
    fields += [] if third in languages else [(third, marks.third_cell)]
    fields += [(i, marks.note) for i in rest if min(source, target) > i and _only_marks(table, i)]
    fields.sort()
    if not languages or source in languages or target in languages:
        return Layout(shapes.HEADLESS, None, {source: []}, {target: []}, fields)
    order = 1 if source < target else -1
    return Layout(shapes.DEEPL, None, {source: []}, {target: []}, fields, languages[::order])


def _first_columns(
    rows: Sequence[list[str]], languages: list[int], reading: Reading
) -> tuple[int, int]:
    """The first two, after any that are empty or only count the rows."""
    width = max(map(len, rows), default=2)
    body = rows[1:] or rows
    text = [i for i in range(width) if i not in languages and any(map(str.strip, _column(body, i)))]
    while len(text) > 2 and all(_COUNTER.fullmatch(c.strip()) for c in _column(body, text[0])):
        del text[0]
    if len(text) > 2 and not _OTHER_HEADINGS.isdisjoint(map(folded, rows[0])):
        raise LexmapError(
            f"{reading.name}: which of {_listed(rows[0])} are the source and the target? "
            f"Name them with {reading.dialect.option('columns')}"
        )
    # As in `Acme,,do not translate` and `,Köter,forbidden`, which each lack a side.
    if text[1:2] == [2] and _only_marks(rows, 2):
        return 0, 1
    return (text[0], text[1]) if len(text) > 1 else (0, 1)


def _only_marks(rows: Iterable[list[str]], index: int) -> bool:
    cells = filter(str.strip, _column(rows, index))
    return all(marks.third_cell(cell) is not UNMARKED for cell in cells)


def _column(rows: Iterable[Sequence[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def _listed(cells: Iterable[str]) -> str:
    return ", ".join(repr(clean(cell)) for cell in cells if cell.strip())
