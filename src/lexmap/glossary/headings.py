"""What a table's header says of its columns."""

import re
from collections.abc import Iterable, Sequence

from lexmap.errors import LexmapError
from lexmap.glossary import marks, shapes
from lexmap.glossary.entries import Reading, clean
from lexmap.glossary.marks import field_named, name_of
from lexmap.glossary.owners import marks_under
from lexmap.glossary.shapes import NO_COLUMN, Layout
from lexmap.glossary.statuses import UNMARKED
from lexmap.io.header import Header, Heading, Sides, find_header, has_header, heading_of
from lexmap.io.languages import folded, is_known, is_language, is_name_in, split_tag
from lexmap.io.lines import Row

OTHER_HEADINGS = {"id", "no", "no.", "nr", "nr.", "#", "note", "notes", "comment", "comments"}
OTHER_HEADINGS |= {"domain", "category", "definition", "context", "status", "pos", "description"}
_TERMS = {"word", "words", "terms", "name", "phrase", "entry"}
_LANGUAGE = r" ?(lang(uage)?|locale)( code| id)?"
_PAIR = "(lang(uage)? )?(pair|direction)"
_LANGUAGE_HEADINGS = (
    f"(source|src|from){_LANGUAGE}|from|{_PAIR}",
    f"(target|tgt|trg|to)?{_LANGUAGE}|to|{_PAIR}",
)


def headed_layout(
    rows: Sequence[Row], filled: Sequence[tuple[int, list[str]]], reading: Reading
) -> Layout | None:
    """`filled` are those of the first `rows` that have several cells."""
    sides, languages = _for_header(filled, reading.sides)
    header = find_header(rows, reading.name, sides, reading.dialect, field_named)
    if header is None:
        return None
    body = [cells for number, cells in filled if number > header.line]
    for side, column in zip(("source", "target"), header[2:], strict=True):
        if _names_one_language(cells_in(body, column), reading.sides, side):
            raise missing_side(header, side, reading)
    return layout_under(header, languages, reading)


def _names_one_language(cells: Sequence[str], sides: Sides, side: str) -> bool:
    """Whether a column of terms says nothing but `en`, row after row."""
    wanted = sides.language(side == "target")
    return len(cells) > 1 and {folded(cell)[:3].strip("-_") for cell in cells} == {wanted}


def without_languages(sides: Sides) -> Sides:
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
        held = {i for i in found if i is not None}
        body = [row for _, row in rows[at + 1 :]]
        if held and len(names) >= len(held) + 2:
            tags = (cell for i in held for cell in cells_in(body, i))
            if shape is not shapes.HEADED or mostly_languages(tags):
                return without_languages(sides), found
        if shape.name:
            wanted = sides.language(0)
            if wanted and all(heading_of(cell, [wanted]).language != wanted for cell in cells):
                return sides._replace(source=sides.source or shape.name), (None, None)
    return sides, (None, None)


def one_sided(rows: Sequence[tuple[int, list[str]]], reading: Reading) -> Header | None:
    """A header such as `English, Notes`, under which the second column holds no translations."""
    (number, cells), sides = rows[0], reading.sides
    if sides.target is not None or str(sides.source).isdecimal() or has_header(rows[1:2]):
        return None
    wanted = [sides.language(0), sides.language(1)] if is_known(sides.pair) else []
    known = [i for i, cell in enumerate(cells) if _is_other_heading(cell)]
    names = ["term" if folded(cell) in _TERMS and known else cell for cell in cells]
    headings = {i: heading_of(c, wanted) for i, c in enumerate(names) if i not in known}
    terms = {i: h for i, h in headings.items() if _is_over_terms(h, wanted)}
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
    translated = not others or is_name_in(others[0], heading.language or "en", wanted)
    if not known and (translated or not named):
        return None
    marked = min(known, default=0) > 1 and marks.third_cell(cells[known[0]]) is not UNMARKED
    if marked and cells[1].strip() and (translated or not named):  # So is `term, Wort, forbidden`.
        return None
    header = Header(number, cells, index, NO_COLUMN)
    # Beside a column of bans, one that is not known is likely to hold the targets.
    bans = any(marks.note(cell).forbidden for cell in cells)
    unknown = others or "use" in map(name_of, cells)
    if index not in ours or not any(map(field_named, cells)) or (bans and unknown):
        raise missing_side(header, "target" if index in ours else "source", reading)
    return header


def _is_over_terms(heading: Heading, wanted: Sequence[str | None]) -> bool:
    """A mere code of another language, such as `IT` or `cat`, is more likely a term."""
    if heading.language:
        return heading.language in wanted or len(heading.text) > 3
    return heading.role is not None


def _is_other_heading(cell: str) -> bool:
    names = (cell, split_tag(cell)[1] if "[" in cell else cell)
    # Only a heading that is not known gives the default.
    known = (field_named(name) is field_named(name, marks.note) for name in names)
    return any(known) or not OTHER_HEADINGS.isdisjoint(map(folded, names))


def missing_side(header: Header, side: str, reading: Reading) -> LexmapError:
    wanted = reading.sides.language(side == "target") if is_known(reading.sides.pair) else None
    return LexmapError(
        f"{reading.name}, line {header.line}: no column fits the {side}"
        f"{f' ({wanted})' if wanted else ''} among {quoted(header.cells)}; name the columns with "
        f"{reading.dialect.option('columns')}, by heading if this is a header and by number if not"
    )


def layout_under(header: Header, languages: Sequence[int | None], reading: Reading) -> Layout:
    shape, names = shapes.shape_of(header.cells), list(map(name_of, header.cells))
    named = {name: names.index(name) for name in (shape.concept, shape.name) if name}
    taken = {*named.values(), *languages}
    sources, targets, of_row = marks_under(header, shape, taken, reading.sides)
    return Layout(shape, header, sources, targets, of_row, languages, named)


def cells_in(rows: Iterable[Sequence[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def quoted(cells: Iterable[str]) -> str:
    return ", ".join(repr(clean(cell)) for cell in cells if cell.strip())


def mostly_languages(cells: Iterable[str]) -> bool:
    filled = list(filter(str.strip, cells))
    return 2 * sum(map(is_language, filled)) > len(filled)
