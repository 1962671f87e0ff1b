"""Whose marks a column holds: one column's of terms, or the whole row's."""

import re
from collections.abc import Collection, Container, Iterable

from lexmap.glossary import shapes
from lexmap.glossary.marks import field_named, name_of, note
from lexmap.glossary.shapes import NO_COLUMN, Columns, Fields
from lexmap.io.header import Header, Sides, heading_of
from lexmap.io.languages import by_name, folded, is_language, language, split_tag

_ROLE = re.compile(r"(?:(source|src)|target|tgt|translation) (?!needed|required)(.+)")


def marks_under(
    header: Header, shape: shapes.Shape, taken: Container[int | None], sides: Sides
) -> tuple[Columns, Columns, Fields]:
    """The sources, the targets, and the marks of the row."""
    sources, targets = (_with_synonyms(header, side, sides) for side in (0, 1))
    ours, names = sources | targets, list(map(name_of, header.cells))
    tags = _tags(header.cells, ours, sides)
    for side, columns in enumerate((sources, targets)):
        tags |= {i: tags.get(i) or sides.language(side) or "" for i in columns}
    languages = {language(tag) for tag in tags.values() if tag}
    of_row: Fields = []
    for i, name in enumerate(names):
        if i in tags or i in taken or name in shape.unread:
            continue
        tag, rest = split_tag(header.cells[i])
        # `is` and `no` are seldom Icelandic and Norwegian.
        if tag and ("[" in header.cells[i] or by_name(tag) or language(tag) in languages):
            fit = [j for j in tags if tags[j] == tag]
            owner = _nearest(fit or [j for j in tags if language(tags[j]) == language(tag)], i)
            of_target = not targets and sides.language(1) in (None, language(tag))
            if owner is None and all(tags[j] for j in ours) and not of_target:
                continue
        elif role := _ROLE.fullmatch(name):
            rest, owner = role[2], _nearest(sources if role[1] else targets, i)
        else:
            rest, owner = name, _by_position(i, names, tags, ours, shape)
        if field := field_named(rest, note):
            (of_row if owner is None else ours.get(owner, [])).append((i, field))
    return sources, targets, of_row


def _with_synonyms(header: Header, side: int, sides: Sides) -> Columns:
    """A side's column, and those that repeat its heading."""
    first, other = header[2:][side], header[2:][1 - side]
    if first == NO_COLUMN or str(sides[side]).isdecimal():
        return {} if first == NO_COLUMN else {first: []}
    texts = list(map(folded, header.cells))
    return {i: [] for i, text in enumerate(texts) if text == texts[first] and i != other}


def _by_position(
    index: int, names: list[str], terms: Collection[int], ours: Columns, shape: shapes.Shape
) -> int | None:
    """A heading that comes once is the row's, except in Phrase. Else each goes with its terms."""
    name = names[index]
    if names.count(name) > 1:
        if names.index(name) < min(terms) and name not in names[max(terms) :]:
            return min(i for i in terms if i > index)  # Each stands before its terms.
        return _nearest(terms, index) if index > min(terms) else None
    if shape is not shapes.PHRASE or index < min(terms):
        return None
    owner = _nearest(terms, index)
    return owner if owner in ours or index < max(terms) else None


def _tags(cells: list[str], ours: Container[int], sides: Sides) -> dict[int, str]:
    """The columns that hold terms in any language, with its tag."""
    wanted, tags = [sides.language(0), sides.language(1)], {}
    for i, cell in enumerate(cells):
        tag, rest = split_tag(cell)
        if i in ours or not (field_named(cell) or folded(cell) in ("id", "no")):
            found = heading_of(cell, wanted).language
            if found or is_language(cell) or (tag and folded(rest) == "term"):
                tags[i] = tag if tag and found in (None, language(tag)) else found or ""
    return tags


def _nearest(columns: Iterable[int], index: int) -> int | None:
    """To the left, if there is one."""
    return min(columns, key=lambda i: (i > index, abs(i - index)), default=None)
